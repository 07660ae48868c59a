/** What some jobs are expected to cost together, and the words for it. */
import { gpuHours, heldGpus, secondsOf } from '../../dsl/allocation.js';
import { groupBy, sum } from '../../dsl/data.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Basis, Estimates, Likeness } from './estimate.js';
import { counted, gpuHoursText, timeText } from './words.js';

export interface Expected extends Basis {
  readonly name: string;
  readonly seconds: number;
  readonly gpuHours: number;
  /** Its time limit will end it first, so it costs its ceiling. */
  readonly overLimit: boolean;
}

export interface Forecast {
  /** These two are the sums over `allocations`. */
  readonly seconds: number;
  readonly gpuHours: number;
  readonly allocations: readonly Expected[];
  /** The jobs that have no history, and their ceiling. */
  readonly unknown: { readonly allocations: readonly string[]; readonly gpuHours: number };
}

/** Nothing if no job has an estimate. */
export function forecastOf(all: readonly Allocation[], estimates: Estimates): Forecast | undefined {
  const unknown = all.filter(({ name }) => !estimates.has(name));
  const allocations = all.flatMap((allocation): Expected[] => {
    const { name, slurm } = allocation;
    if (!estimates.has(name)) return [];
    const { slackSeconds, ranOut, ...estimate } = estimates.get(name)!;
    const limit = secondsOf(slurm.timeLimit) || Infinity;
    const hours = (heldGpus(allocation) * Math.min(estimate.seconds, limit)) / 3600;
    return [{ name, ...estimate, gpuHours: hours, overLimit: estimate.seconds > limit }];
  });
  if (allocations.length === 0) return undefined;
  return {
    seconds: sum(allocations.map(({ seconds }) => seconds)),
    gpuHours: sum(allocations.map((each) => each.gpuHours)),
    allocations,
    unknown: { allocations: unknown.map(({ name }) => name), gpuHours: sum(unknown.map(gpuHours)) },
  };
}

const likenessText: Record<Likeness, string> = {
  'same measurement': 'of the same measurement',
  'other settings': 'of the same question on other settings',
  'other size': 'of another duration or sample count',
};

const howAlike = ({ likeness, extrapolated }: Basis): string =>
  likenessText[likeness] + (extrapolated ? ', extrapolated' : '');

export const basisOf = (estimate: Basis): string => `${counted(estimate.runs, 'run')} ${howAlike(estimate)}`;

/** These name no allocation, so they are safe in any markup. */
export function describeForecast({ seconds, gpuHours, allocations, unknown }: Forecast): string[] {
  const [known, others] = [allocations.length, unknown.allocations.length];
  const which = others > 0 ? ` for the ${counted(known, 'job')} with history` : '';
  const longest =
    known > 1 ? ` in all, the longest ${timeText(Math.max(...allocations.map((each) => each.seconds)))}` : '';
  const bases = [...groupBy(allocations, howAlike)].map(([how, own]) => {
    const runs = own.map((each) => each.runs);
    const [fewest, most] = [Math.min(...runs), Math.max(...runs)];
    const count = `${fewest < most ? `${fewest} to ` : ''}${counted(most, 'earlier run')}`;
    return `${count} ${how}${known > 1 ? ` (${counted(own.length, 'job')})` : ''}`;
  });
  const late = allocations.filter(({ overLimit }) => overLimit).length;
  return [
    `Expected${which}: about ${gpuHoursText(gpuHours)}, in ${timeText(seconds)} of job time${longest}.`,
    `That rests on ${bases.join('; ')}.`,
    ...(others > 0
      ? [
          `With the ceiling of the ${counted(others, 'job')} with no history, the total is up to ${gpuHoursText(gpuHours + unknown.gpuHours)}.`,
        ]
      : []),
    ...(late > 0
      ? [`${counted(late, 'job')} will probably reach the time limit. Raise it with .slurm({ timeLimit }).`]
      : []),
  ];
}
