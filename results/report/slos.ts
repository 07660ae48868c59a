import { byNumbers, groupBy } from '../../dsl/data.js';
import { hasPassed, type Point, type Search } from '../result.js';
import { interactivityTitle, unitOf } from '../tables/columns.js';
import { figure } from '../tables/table.js';

/** A point that passed. `ttft` has its time to the first token by statistic, in seconds and as text. */
export interface Candidate {
  readonly id: number;
  readonly throughput: number;
  readonly interactivity?: number;
  readonly ttft: Readonly<Record<string, readonly [seconds: number, text: string]>>;
}

/** What the page needs to list the best configuration for each SLO of one workload. */
export interface Slos {
  /** The most throughput first, and in a tie the lower concurrency. */
  readonly candidates: readonly Candidate[];
  /** Floors of interactivity. */
  readonly tiers: readonly number[];
  /** The points that searches found, by their objectives. */
  readonly searched: readonly { readonly objectives: string; readonly ids: readonly number[] }[];
  /** The statistics that a ceiling on TTFT can be put on. */
  readonly statistics: readonly string[];
  readonly interactivity: string;
  /** The titles of the facts to show of each winner. */
  readonly facts: readonly string[];
}

const mostTiers = 6;
/** Round numbers, each ladder finer than the last. */
const ladders = [
  [1, 3],
  [1, 2, 5],
  [1, 2, 3, 5],
  [1, 1.5, 2, 3, 4, 5, 7.5],
].map((steps) => [-2, -1, 0, 1, 2, 3, 4].flatMap((power) => steps.map((step) => Number(`${step}e${power}`))));

/** Round floors, from one that the point with the most throughput meets to the last that any point does. */
function tiersOf(candidates: readonly Candidate[]): number[] {
  const speeds = candidates.flatMap(({ interactivity }) => interactivity ?? []);
  const choices = ladders.map((ladder) => {
    const reached = ladder.filter((tier) => speeds.some((speed) => speed >= tier));
    return reached.filter((_, index) => (reached[index + 1] ?? Infinity) > speeds[0]!);
  });
  return choices.findLast(({ length }) => length <= mostTiers) ?? choices[0]!;
}

function ttftOf({ metrics }: Point): Candidate['ttft'] {
  const found = Object.entries(metrics ?? {}).flatMap(([name, seconds]) => {
    const statistic = /^(median|p[\d.]+)_ttft$/.exec(name)?.[1];
    return statistic && seconds ? [[statistic, [seconds, figure(seconds)]]] : [];
  });
  return Object.fromEntries(found);
}

/** A search that did not end has found nothing, but any probe of it that met the objectives is measured all the same. */
const answersOf = ({ best, probes }: Search): Point[] =>
  best ? [best] : probes.flatMap(({ meets, point }) => (meets && point) || []);

export function slosOf(points: readonly Point[], searches: readonly Search[], idOf: (point: Point) => number): Slos {
  const candidates = points
    .filter((point) => hasPassed(point) && point.metrics)
    .sort((a, b) => b.metrics!.throughput - a.metrics!.throughput || a.conc - b.conc)
    .map((point) => {
      const { throughput, interactivity } = point.metrics!;
      return { id: idOf(point), throughput, interactivity, ttft: ttftOf(point) };
    });
  const interactivity = interactivityTitle(points);
  return {
    candidates,
    tiers: tiersOf(candidates),
    searched: [...groupBy(searches, ({ objectives }) => objectives)].map(([objectives, own]) => ({
      objectives,
      ids: own.flatMap(answersOf).map(idOf),
    })),
    statistics: [...new Set(candidates.flatMap(({ ttft }) => Object.keys(ttft)))].sort(byNumbers),
    interactivity,
    facts: [
      'Conc',
      `Total tok/s/${unitOf(points)}`,
      interactivity,
      ...(points.some(({ repeats }) => repeats) ? ['Tok/s spread'] : []),
    ],
  };
}
