import { describeStage } from '../../dsl/describe-stage.js';
import { lacksOf } from '../../dsl/checks/site.js';
import { groupBy, sum } from '../../dsl/data.js';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Estimates } from '../../results/cost/estimate.js';
import { basisOf, describeForecast, forecastOf } from '../../results/cost/forecast.js';
import { amount, timeText } from '../../results/cost/words.js';
import { summaryOf } from '../inspect/summary.js';
import type { ProjectOptions } from '../options.js';
import { plural, textTable } from '../table.js';
import { Canaries } from './saving/canaries.js';
import { choose } from './choice/choose.js';
import { dispatch, type DispatchOptions } from './dispatch.js';
import { type EstimateOptions, estimatesFor, requireBudget, withFittedTimes } from './saving/estimates.js';
import { findJobs, projectFlagsOf, projectOf } from './find-jobs.js';
import type { Sighting } from './observer.js';
import { type Overrides, recordOf } from './overrides.js';
import { describePreparations, preparationsOf, requirePreparable, submitPreparations } from './saving/preparations.js';
import { requireRerun } from './choice/rerun-of.js';
import { asCollected, reliedOn, remaining } from './resume.js';
import { Retries } from './saving/retries.js';
import { Rivals } from './rivals.js';
import { describeSlurmVariables } from './slurm-variables.js';
import { discard, emptySnapshot, filesFor, fill, requireInputs } from './snapshot.js';

export interface SubmitOptions
  extends Overrides, EstimateOptions, ProjectOptions, Pick<DispatchOptions, 'via' | 'jobName' | 'maxJobs' | 'wait'> {
  readonly dryRun?: boolean;
  readonly resume?: boolean;
  readonly canary?: boolean;
  readonly retry?: boolean;
  readonly prepare?: boolean;
  /** Seconds. */
  readonly holdOnFailure?: number;
}

function costOf(allocations: readonly Allocation[], estimates: Estimates): string {
  const forecast = forecastOf(allocations, estimates);
  const summaries = allocations.map(summaryOf);
  const rows = summaries.map(({ name, cluster, nodes, gpus, gpuHours }, index) => {
    const { stages, slurm } = allocations[index]!;
    const own = forecast?.allocations.find((each) => each.name === name);
    const expected = own ? [timeText(own.seconds), amount(own.gpuHours), basisOf(own)] : ['-', '-', 'no history'];
    return [
      name,
      cluster,
      nodes,
      gpus,
      stages.map(describeStage).join(', ') || 'held',
      slurm.timeLimit,
      Math.ceil(gpuHours),
      ...(forecast ? expected : []),
    ];
  });
  const nodes = plural(sum(summaries.map(({ nodes }) => nodes)), 'node');
  const hours = plural(Math.ceil(sum(summaries.map(({ gpuHours }) => gpuHours))), 'GPU-hour');
  const table = textTable(
    [
      'Allocation',
      'Cluster',
      'Nodes',
      'GPUs',
      'Stages',
      'Limit',
      'GPU-hours',
      ...(forecast ? ['Expected', 'Expected GPU-hours', 'Rests on'] : []),
    ],
    rows,
  );
  const ceiling = `${plural(allocations.length, 'job')} on ${nodes} in all: at most ${hours}.`;
  return [table, ceiling, ...(forecast ? describeForecast(forecast) : [])].join('\n');
}

/** Slurm would take another cluster's jobs as readily as its own. */
export function requireOneCluster(allocations: readonly Allocation[]): void {
  const names = [...new Set(allocations.map(({ cluster }) => cluster.name))];
  if (names.length < 2) return;
  throw new Problem(
    'several-clusters',
    `These allocations are for ${names.join(', ')}, but jobs go to the cluster that you are on. ` +
      `Choose one with a pattern such as '${names[0]}/*'.`,
  );
}

export function requireSite(allocations: readonly Allocation[], dryRun = false): void {
  const lacks = allocations.flatMap((allocation) => lacksOf(allocation).map((lack) => ({ ...lack, allocation })));
  const lines = [...groupBy(lacks, ({ message }) => message)].map(
    ([message, all]) => `${message} (${all[0].allocation.name}${all.length > 1 ? ` and ${all.length - 1} more` : ''})`,
  );
  if (lines.length === 0) return;
  const outcome = dryRun ? 'submit will refuse them' : 'nothing was submitted';
  const message = `These jobs would fail, or download a model unasked, so ${outcome}.\n  ${lines.join('\n  ')}`;
  if (!dryRun) throw new Problem('site-incomplete', message);
  console.error(message);
}

/** Refuses jobs that cannot run here, and says what the others may cost. */
export function announce(allocations: readonly Allocation[], out: string, estimates: Estimates = new Map()): void {
  requireOneCluster(allocations);
  requireSite(allocations);
  for (const allocation of allocations) requireInputs(allocation, projectOf(out));
  console.error([costOf(allocations, estimates), ...describeSlurmVariables(allocations)].join('\n'));
}

async function earlierJobs({ out, dryRun }: SubmitOptions): Promise<readonly Sighting[]> {
  const { found, trouble } = await findJobs(out, []);
  // Without Slurm's answer, a job that is still queued would be submitted twice.
  if (trouble && !dryRun) throw trouble;
  return asCollected(found);
}

/** Returns whether every job was submitted and, with `wait`, passed. */
export async function submit(patterns: readonly string[], options: SubmitOptions): Promise<boolean> {
  const { out, dryRun, resume, holdOnFailure } = options;
  const { allocations: chosen } = await choose(patterns, options);
  requireRerun(chosen, options.rerunOf);
  if (options.prepare) requirePreparable(chosen, options.via);
  const earlier = resume ? await earlierJobs(options) : [];
  // A look at the logs is no request, so the servers do not go early for lying idle.
  const hold = holdOnFailure ? { seconds: holdOnFailure, idleSeconds: holdOnFailure } : undefined;
  const asked = (resume ? remaining(chosen, earlier) : chosen).map((each) => ({ ...each, hold }));
  const estimates = estimatesFor(asked, out);
  const allocations = withFittedTimes(asked, estimates, options);
  const inFlight = reliedOn(chosen, earlier).map(({ job }) => job);
  const canaries = options.canary ? new Canaries(allocations, earlier, options.via) : undefined;
  if (allocations.length === 0) {
    console.error('Nothing to submit: every point has passed, or is in a job that has not ended.');
    if (dryRun || inFlight.length === 0) return true;
  } else if (dryRun) {
    for (const allocation of allocations) filesFor(allocation, options.via);
    console.log(costOf(allocations, estimates));
    if (canaries) console.log(canaries.describe());
    if (options.prepare) console.log(`\n${describePreparations(preparationsOf(allocations))}`);
    requireSite(allocations, dryRun);
    requireBudget(allocations, estimates, options);
    return true;
  } else {
    announce(allocations, out, estimates);
    requireBudget(allocations, estimates, options);
    if (canaries) console.error(canaries.describe());
  }

  const waiting = (canaries?.inOrder(allocations) ?? allocations).map((allocation) =>
    emptySnapshot(allocation, out, options.via),
  );
  try {
    // All are taken first, so that a job held back by the limit still runs what was checked.
    for (const snapshot of waiting) fill(snapshot, options.via);
    const prepared = await submitPreparations(options.prepare ? allocations : [], options);
    if (!prepared) return false;
    return await dispatch(waiting, {
      ...options,
      overrides: recordOf(options),
      canaries,
      retries: options.retry ? new Retries(out, options.via) : undefined,
      inFlight: [...inFlight, ...prepared.jobs],
      after: prepared.after,
      rivals: resume ? new Rivals(out, options.via, earlier) : undefined,
      projectFlags: projectFlagsOf(out),
    });
  } finally {
    waiting.forEach(discard);
  }
}
