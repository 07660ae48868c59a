/** Every second that some jobs held their GPUs, entered once, under what it gave. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, sum } from '../../dsl/data.js';
import type { Collection } from '../collect.js';
import { hasPassed, outcomeOf, type Result } from '../result.js';
import type { Run } from '../runs/run.js';
import { readSbatchRun } from '../runs/sbatch-run.js';
import { unlessDamaged } from './history.js';
import { phaseOf } from './phases.js';
import { everyStage, type Span, type Tenure, tenureOf } from './tenure.js';

export const uses = [
  'sound points',
  'warm-up and client',
  'replaced points',
  'failed points',
  'compiling',
  'profiles',
  'custom workloads',
  'preparing',
  'fetching',
  'start-up',
  'idle servers',
  'teardown',
  'unknown',
] as const;
export type Use = (typeof uses)[number];

export interface Entry {
  readonly phase: string;
  readonly use: Use;
  readonly seconds: number;
}

export interface Account extends Omit<Tenure, 'spans'> {
  readonly run: Run;
  /** Whether it has a point that stands, only ones that later jobs replaced, or none that passed. */
  readonly yielded: 'sound' | 'replaced' | 'nothing';
  readonly entries: readonly Entry[];
}

type Share = readonly [use: Use, seconds: number];
type Stands = (result: Result) => boolean;

/** `evenShare` stands in for the time of an eval or a profile in an older status. */
function sharesOf(result: Result, stands: Stands, evenShare: number): Share[] {
  const { run, step, conc, duration } = result;
  const { seconds, remeasured } = outcomeOf(run, step, conc) ?? {};
  const isProfile = step.kind !== 'eval' && run.profiles?.includes(step);
  const whole =
    seconds ?? (result.status !== 'missing' && (step.kind === 'eval' || isProfile) ? evenShare : (duration ?? 0));
  if (!hasPassed(result)) return [['failed points', whole]];
  if (isProfile) return [['profiles', whole]];
  const compiling = remeasured?.seconds ?? 0;
  const measured = Math.min(duration ?? whole, whole);
  return [
    [stands(result) ? 'sound points' : 'replaced points', measured],
    ['compiling', Math.min(compiling, whole - measured)],
    ['warm-up and client', Math.max(0, whole - measured - compiling)],
  ];
}

/**
 * What a stage's time went into, where none of its points claims it. An older status times no point, so there a stage
 * that failed has all its warm-up counted as failed points.
 */
function restOf({ name }: Span, results: readonly Result[], { outcome, failure }: Tenure): Use {
  const bad = results.find((result) => !hasPassed(result));
  const isCut = bad ? outcomeOf(bad.run, bad.step, bad.conc)?.seconds === undefined : failure?.phase === name;
  if (outcome === 'unfinished' && !failure && (bad?.status === 'missing' || results.length === 0)) return 'unknown';
  if (isCut) return 'failed points';
  if (results.length > 0) return 'warm-up and client';
  return name === 'custom' ? 'custom workloads' : 'unknown';
}

function stageShares(span: Span, all: readonly Result[], tenure: Tenure, stands: Stands): Share[] {
  const results = all.filter(({ step }) => [everyStage, phaseOf(step)].includes(span.name));
  const evenShare =
    (span.seconds - sum(results.map(({ duration = 0 }) => duration))) /
    results.filter(({ duration, status }) => !duration && status !== 'missing').length;
  const shares = results.flatMap((result) => sharesOf(result, stands, Math.max(0, evenShare)));
  const claimed = sum(shares.map(([, seconds]) => seconds));
  // A client's clock may not be the job's.
  if (claimed > span.seconds) return shares.map(([use, seconds]) => [use, (seconds * span.seconds) / claimed]);
  return [...shares, [restOf(span, results, tenure), span.seconds - claimed]];
}

const useOf = {
  prepare: 'preparing',
  fetch: 'fetching',
  start: 'start-up',
  hold: 'idle servers',
  end: 'teardown',
  unknown: 'unknown',
} as const;

function accountOf(run: Run, results: readonly Result[], stands: Stands): Account {
  const tenure = tenureOf(run);
  const measured = sum(results.map(({ duration = 0 }) => duration));
  const { spans = [{ name: everyStage, kind: 'stage', seconds: measured }], ...facts } = tenure;
  const entries = spans.flatMap((span) => {
    const shares: Share[] =
      span.kind === 'stage' ? stageShares(span, results, tenure, stands) : [[useOf[span.kind], span.seconds]];
    return [...groupBy(shares, ([use]) => use)].map(([use, own]) => ({
      phase: span.name,
      use,
      seconds: sum(own.map(([, seconds]) => seconds)),
    }));
  });
  const passed = results.filter(hasPassed);
  const yielded = passed.some(stands) ? 'sound' : passed.length > 0 ? 'replaced' : 'nothing';
  return { ...facts, run, yielded, entries: entries.filter(({ seconds }) => seconds > 0) };
}

export const secondsIn = (entries: readonly Entry[]): number => sum(entries.map(({ seconds }) => seconds));

/** A run's time on held servers is the run's, so it is taken out of the hold. One that was not given is no idling either. */
function withoutRuns(holder: Account, given: readonly Account[]): Account {
  const hold = holder.entries.find(({ use }) => use === 'idle servers');
  if (!hold) return holder;
  const { folder, jobId, span = [-Infinity, Infinity] } = holder.run;
  const isOwn = ({ heldBy, startedAt }: Run): boolean =>
    heldBy === jobId && startedAt >= span[0] && startedAt <= span[1];
  const own = given.filter(({ run }) => isOwn(run));
  const beside = (unlessDamaged(() => readdirSync(join(folder, '..'))) ?? []).filter((name) =>
    name.startsWith(`${jobId}.`),
  );
  const others = beside
    .flatMap((name) => unlessDamaged(() => readSbatchRun(join(folder, '..', name))) ?? [])
    .filter((run) => isOwn(run) && !own.some((each) => each.run.jobId === run.jobId));
  const left = Math.max(0, hold.seconds - secondsIn(own.flatMap(({ entries }) => entries)));
  const unseen = Math.min(left, secondsIn(others.flatMap((run) => accountOf(run, [], () => false).entries)));
  const parts: Entry[] = [
    { ...hold, seconds: left - unseen },
    { ...hold, use: 'unknown', seconds: unseen },
  ];
  return {
    ...holder,
    entries: holder.entries.flatMap((entry) => (entry === hold ? parts.filter(({ seconds }) => seconds > 0) : entry)),
    doubt:
      holder.doubt ??
      (unseen > 0 ? 'held servers for runs that were not given, whose time is counted as unknown' : undefined),
  };
}

export function ledgerOf({ runs, others, attempts, standing }: Collection): Account[] {
  const results = groupBy(attempts, ({ run }) => run);
  const accounts = [...runs, ...others]
    .sort((a, b) => a.startedAt - b.startedAt)
    .map((run) => accountOf(run, results.get(run) ?? [], (result) => standing.has(result)));
  return accounts.map((account) => withoutRuns(account, accounts));
}
