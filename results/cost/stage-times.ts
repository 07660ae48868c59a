/** What one stage of an earlier run took, and what a like stage will. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { canonicalJson, groupBy, median, sum } from '../../dsl/data.js';
import type { PointStatus } from '../../dsl/schema/run-status.js';
import { isLoad, isProfile, searchOf, type Stage } from '../../dsl/schema/stage.js';
import { parseJson } from '../read.js';
import { isOutcomeOf } from '../result.js';
import { logsOf } from '../runs/logs.js';
import { secondsAt, usualShape } from './curve.js';
import { type Precedent, unlessDamaged } from './history.js';
import { phaseOf } from './phases.js';

export interface PastStage {
  readonly run: Precedent;
  readonly stage: Stage;
}

export interface StageEstimate {
  readonly seconds: number;
  /** If each point took as long as it ever has, among the newest. */
  readonly slowest: number;
  readonly sources: readonly Precedent[];
  /** Whether it goes beyond what was measured. */
  readonly isExtrapolated: boolean;
}

interface Timed extends PastStage {
  readonly conc: number;
  readonly seconds: number;
}

/** Of each figure, the median of this many of the newest. */
export const newest = <T>(items: readonly T[]): T[] => items.slice(0, 5);
const likelyProbes = { first: 7, perFurtherTier: 3 };

const pointsOf = ({ run, stage }: PastStage): PointStatus[] =>
  run.status.points.filter((point) => isOutcomeOf(point, stage, point.conc));

const phaseSeconds = ({ run, stage }: PastStage): number | undefined =>
  run.status.phases.find(({ name }) => name === phaseOf(stage))?.seconds;

/** A stage that was cut short says nothing of how long a whole one takes. */
function wholeSeconds(past: PastStage): number | undefined {
  const isWhole = pointsOf(past).every(({ status }) => status === 'passed');
  return isWhole && past.run.status.failure?.phase !== phaseOf(past.stage) ? phaseSeconds(past) : undefined;
}

function resultOf<T>({ folder }: Precedent, { file = '' }: PointStatus): T | undefined {
  return unlessDamaged(() => parseJson(readFileSync(join(logsOf(folder), file), 'utf8')) as T);
}

/** The points that passed. An older status times only the stage, which they share as their measurements did. */
function timedPoints(past: PastStage): Timed[] {
  const passed = pointsOf(past).filter(({ status }) => status === 'passed');
  if (passed.every(({ seconds }) => seconds !== undefined))
    return passed.map(({ conc, seconds, remeasured }) => ({
      ...past,
      conc,
      seconds: seconds! - (remeasured?.seconds ?? 0),
    }));
  const whole = wholeSeconds(past);
  if (whole === undefined) return [];
  const windows = passed.map((point) => Number(resultOf<{ duration?: number }>(past.run, point)?.duration));
  const weights = windows.every((each) => each > 0)
    ? windows
    : passed.map(({ conc }) => usualShape(conc) / (past.stage.kind === 'eval' ? conc : 1));
  return passed.map(({ conc }, index) => ({ ...past, conc, seconds: (whole * weights[index]!) / sum(weights) }));
}

/** How many samples an eval's task has in all. */
function samplesIn(past: PastStage): number | undefined {
  type Counts = { 'n-samples'?: Record<string, { original?: number } | null> };
  const [point] = pointsOf(past);
  const tasks = Object.values((point && resultOf<Counts>(past.run, point)?.['n-samples']) ?? {});
  return Math.max(0, ...tasks.map((task) => Number(task?.original) || 0)) || undefined;
}

/** How many requests each user sends, one after another. */
function turnsOf(stage: Stage, conc: number, samples = Infinity): number {
  if (stage.kind === 'fixedSeq') return Math.max(stage.promptsPerConc, stage.minPrompts / conc) + stage.warmupsPerConc;
  return stage.kind === 'eval' ? Math.max(1, Math.min(stage.limit ?? Infinity, samples) / conc) : 1;
}

/** A replay runs for its duration whatever the load. Only the rest of its time follows the concurrency. */
const fixedSeconds = (stage: Stage): number => (stage.kind === 'agentic' ? stage.durationSeconds : 0);

/** Spread over the upper part of its range, where a search closes in. */
function probesOf(stage: Stage): readonly number[] {
  const search = searchOf(stage);
  if (!search) return stage.conc;
  const { from, meet, known = [] } = search;
  const to = stage.conc[0]!;
  const count = Math.min(to - from + 1, likelyProbes.first + likelyProbes.perFurtherTier * (meet.length - 1));
  const all = Array.from(
    { length: count },
    (_, index) => from * (to / from) ** Math.sqrt(index / Math.max(1, count - 1)),
  );
  return all.slice(Math.min(known.length, count - 1));
}

/** A point that the time limit or a cancel cut short takes at least as long as it had run. */
function leastSeconds(pasts: readonly PastStage[], conc: number): number {
  const bounds = pasts.map((past) => {
    const points = pointsOf(past);
    const cut = points.findIndex(({ status }) => status !== 'passed');
    const done = sum(points.slice(0, cut).map(({ seconds }) => seconds ?? Infinity));
    const wasStopped = ['timeout', 'cancelled'].includes(past.run.status.state) && past.stage.kind === 'fixedSeq';
    return wasStopped && cut >= 0 && points[cut]!.conc <= conc ? (phaseSeconds(past) ?? 0) - done : 0;
  });
  return Math.max(0, ...bounds);
}

function pointByPoint(stage: Stage, pasts: readonly PastStage[]): StageEstimate | undefined {
  const timed = pasts.flatMap(timedPoints).filter(({ seconds }) => seconds > 0);
  const byConc = [...groupBy(timed, ({ conc }) => conc).values()].map(newest).sort(([a], [b]) => a!.conc - b!.conc);
  if (byConc.length === 0) return undefined;

  const limits = new Set(
    [stage, ...timed.map((each) => each.stage)].map((each) => ('limit' in each ? each.limit : undefined)),
  );
  // Where all score every sample, how many those are cancels out.
  const samples = stage.kind === 'eval' ? (samplesIn(timed[0]!) ?? (limits.size === 1 ? 1e6 : undefined)) : undefined;
  if (stage.kind === 'eval' && samples === undefined && limits.has(undefined)) return undefined;
  const perTurn = ({ stage, conc, seconds }: Timed): number =>
    Math.max(seconds - fixedSeconds(stage), 0.001) / turnsOf(stage, conc, samples);

  const concs = probesOf(stage);
  const isBeyond = (conc: number): boolean => conc < byConc[0]![0]!.conc || conc > byConc.at(-1)![0]!.conc;
  // The client starts, and may install itself, before its first point.
  const setUps = pasts.flatMap((past) => {
    const [whole, own] = [wholeSeconds(past), pointsOf(past).map(({ seconds }) => seconds ?? Infinity)];
    return whole === undefined || searchOf(past.stage) ? [] : Math.max(0, whole - sum(own));
  });
  const secondsBy = (pick: (values: number[]) => number): number => {
    const curve = byConc.map((own) => ({ conc: own[0]!.conc, seconds: pick(own.map(perTurn)) }));
    const points = concs.map((conc) => {
      const seconds = fixedSeconds(stage) + secondsAt(curve, conc) * turnsOf(stage, conc, samples);
      return isBeyond(conc) ? Math.max(seconds, leastSeconds(pasts, conc)) : seconds;
    });
    return sum(points) + (setUps.length > 0 ? pick(newest(setUps)) : 0);
  };
  return {
    seconds: secondsBy(median),
    slowest: secondsBy((values) => Math.max(...values)),
    sources: byConc.flat().map(({ run }) => run),
    isExtrapolated: searchOf(stage) !== undefined || concs.some(isBeyond),
  };
}

/** A search, a profile and a custom workload are best told from one that was asked just the same. */
function asAWhole(stage: Stage, pasts: readonly PastStage[]): StageEstimate | undefined {
  if (isLoad(stage) ? !stage.search && !stage.profile : stage.kind !== 'custom') return undefined;
  const requestOf = (each: Stage): string => canonicalJson([each.conc, searchOf(each), fixedSeconds(each)]);
  const same = newest(pasts.filter((past) => requestOf(past.stage) === requestOf(stage) && wholeSeconds(past)));
  if (same.length === 0) return undefined;
  const times = same.map((past) => wholeSeconds(past)!);
  return {
    seconds: median(times),
    slowest: Math.max(...times),
    sources: same.map(({ run }) => run),
    isExtrapolated: false,
  };
}

/** Whether the newest job that was asked for one of its points reached its time limit first. */
export function lastRanOut(stage: Stage, pasts: readonly PastStage[]): boolean {
  return stage.conc.some((conc) => {
    const asked = pasts.filter((past) => past.stage.conc.includes(conc));
    const run = asked[0]?.run;
    const lacksIt = (past: PastStage): boolean =>
      !pointsOf(past).some((each) => each.conc === conc && each.status === 'passed');
    return run?.status.state === 'timeout' && asked.some((past) => past.run === run && lacksIt(past));
  });
}

/** `pasts` are equally like it, newest first. */
export function estimateStage(stage: Stage, pasts: readonly PastStage[]): StageEstimate | undefined {
  const whole = asAWhole(stage, pasts);
  if (whole || stage.kind === 'custom') return whole;
  const estimate = pointByPoint(
    stage,
    pasts.filter((past) => !isProfile(past.stage)),
  );
  return estimate && { ...estimate, isExtrapolated: estimate.isExtrapolated || isProfile(stage) };
}
