/** Estimates from the project's own runs, and what `submit` does with them. */
import { gpuHours, secondsOf } from '../../../dsl/allocation.js';
import { isObject, sum } from '../../../dsl/data.js';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { type Estimate, type Estimates, estimatesOf } from '../../../results/cost/estimate.js';
import { basisOf, forecastOf } from '../../../results/cost/forecast.js';
import { readHistory } from '../../../results/cost/history.js';
import { gpuHoursText } from '../../../results/cost/words.js';
import { abridged, plural } from '../../table.js';
import { runsOf } from '../find-jobs.js';

export interface EstimateOptions {
  /** The margin in percent, or true for the default. */
  readonly fitTime?: number | true;
  /** GPU-hours. */
  readonly budget?: number;
}

const defaultMargin = 50;
/** A short job is still warned 90 seconds early, and may meet a slow node or file server. */
const leastSpareSeconds = 600;

export function estimatesFor(allocations: readonly Allocation[], out: string): Estimates {
  return estimatesOf(allocations, readHistory(new Set(allocations.map((each) => runsOf(out, each))), allocations));
}

export const marginOf = ({ fitTime }: EstimateOptions): number | undefined =>
  fitTime === true ? defaultMargin : fitTime;

const rawDirectives = ({ cluster, slurm }: Allocation): string[] =>
  [cluster.slurm, slurm, ...Object.values(cluster.hardware)].flatMap(({ directives }) => Object.keys(directives ?? {}));

/** In whole minutes, as Slurm counts. */
function limitFor({ hold }: Allocation, { seconds, slackSeconds }: Estimate, margin: number): string {
  const spare = Math.max(leastSpareSeconds, (seconds * margin) / 100);
  const minutes = Math.ceil((seconds + spare + slackSeconds + (hold?.seconds ?? 0)) / 60);
  return [Math.floor(minutes / 60), minutes % 60, 0].map((part) => String(part).padStart(2, '0')).join(':');
}

/** The allocation with a shorter limit, or the reason why it keeps its own. */
function fit(allocation: Allocation, estimate: Estimate | undefined, margin: number): Allocation | string {
  if (!estimate) return 'it has no history';
  if (estimate.likeness !== 'same measurement' || estimate.extrapolated)
    return `its estimate rests only on ${basisOf(estimate)}`;
  if (estimate.ranOut) return 'its last job reached its time limit';
  const { slurm, srt } = allocation;
  const raw = rawDirectives(allocation);
  if (raw.includes('time-min') || (isObject(srt.slurm) && 'time_limit' in srt.slurm))
    return 'a raw time-min or time_limit has a say in it';
  const timeLimit = limitFor(allocation, estimate, margin);
  if (secondsOf(timeLimit) >= (secondsOf(slurm.timeLimit) || Infinity)) return 'its estimate and margin need all of it';
  const directives = raw.includes('time') ? { ...slurm.directives, time: timeLimit } : slurm.directives;
  return { ...allocation, slurm: { ...slurm, timeLimit, directives } };
}

/** Under `--fit-time`, shortens the limits that history vouches for, and says which it does not. */
export function withFittedTimes(
  allocations: readonly Allocation[],
  estimates: Estimates,
  options: EstimateOptions,
): readonly Allocation[] {
  const margin = marginOf(options);
  if (margin === undefined || allocations.length === 0) return allocations;
  const kept: string[] = [];
  const fitted = allocations.map((allocation) => {
    const outcome = fit(allocation, estimates.get(allocation.name), margin);
    if (typeof outcome !== 'string') return outcome;
    kept.push(`${allocation.name} keeps ${allocation.slurm.timeLimit}: ${outcome}.`);
    return allocation;
  });
  const count = `${allocations.length - kept.length} of ${plural(allocations.length, 'time limit')}`;
  console.error([`Fitted ${count}, with a margin of ${margin}%.`, ...abridged(kept, 10)].join('\n  '));
  return fitted;
}

/** Each job counts at its estimate, or else at its ceiling. */
export function requireBudget(
  allocations: readonly Allocation[],
  estimates: Estimates,
  { budget }: EstimateOptions,
): void {
  if (budget === undefined) return;
  const expected = new Map(forecastOf(allocations, estimates)?.allocations.map((each) => [each.name, each.gpuHours]));
  const costs = allocations.map((each) => ({ name: each.name, hours: expected.get(each.name) ?? gpuHours(each) }));
  const total = sum(costs.map(({ hours }) => hours));
  const unknown = allocations.length - expected.size;
  const basis = [
    ...(expected.size > 0 ? [`by the estimate for ${plural(expected.size, 'job')}`] : []),
    ...(unknown > 0 ? [`by the ceiling for ${plural(unknown, 'job')} with no history`] : []),
  ].join(' and ');
  const verdict = (word: string): string =>
    `The sweep counts as ${gpuHoursText(total)}, ${basis}. That is ${word} the budget of ${budget}`;
  // A sum of fractions may miss a round budget by a hair.
  if (total <= budget * (1 + 1e-9)) return console.error(`${verdict('within')}.`);
  const dearest = costs.sort((a, b) => b.hours - a.hours).map(({ name, hours }) => `${name}: ${gpuHoursText(hours)}`);
  const remedies = [
    'Choose fewer jobs or points (NAME@4,8), add --resume to leave out what has passed, or raise --budget.',
    ...(unknown > 0
      ? ['A job with no history counts for less with a shorter limit, such as --set slurm.timeLimit=01:00:00.']
      : []),
  ];
  throw new Problem(
    'over-budget',
    [`${verdict('over')}, so nothing was submitted.`, ...abridged(dearest, 5), remedies.join(' ')].join('\n  '),
  );
}
