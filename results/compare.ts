import { groupBy, sum } from '../dsl/data.js';
import { questionIn } from '../dsl/identity.js';
import type { Collection } from './collect.js';
import { describeHardware, describeTopology } from './label-fields.js';
import { hasPassed, type Metrics, type Named, type Point, type Result } from './result.js';
import { differences } from './series.js';

/** One point beside its baseline. Changes are fractions, and below 0 is worse. */
export interface Change {
  readonly point: Named<Point>;
  readonly baseline?: Named<Point>;
  readonly throughput?: number;
  readonly interactivity?: number;
  /** In throughput, against the baseline's frontier at this point's interactivity. */
  readonly atEqualInteractivity?: number;
}

export interface Comparison {
  readonly changes: readonly Change[];
  /** The baseline's sound points that are of a kind with some current point. */
  readonly baseline: readonly Named<Point>[];
  /** The number of current points that nothing in the baseline could be compared with. */
  readonly unmatched: number;
}

type Spot = Pick<Metrics, 'throughput'> & { readonly interactivity: number };

/** What two runs must share to be compared. The image and the flags may differ: they are what is being tried. */
export function kindOf({ run, step: { labels, workload, method } }: Point): string {
  const served = [labels.model, labels.precision, run.engine, labels['spec-decoding']];
  const topology = [describeHardware(labels), describeTopology(labels)];
  return [...served, ...topology, workload, method].join('\0');
}

const questionOf = ({ step }: Point): string | undefined => questionIn(step.settings.id);

/** An srtctl folder with no ids does not say all of its question, so there the kind alone decides. */
export const asksAlike = (a: Point, b: Point): boolean =>
  !questionOf(a) || !questionOf(b) || questionOf(a) === questionOf(b);

/** The points that no other beats in both throughput and interactivity, the most interactive first. */
function frontierOf(points: readonly Point[]): Spot[] {
  const spots = points.map(({ metrics }) => metrics).filter((each): each is Metrics & Spot => !!each?.interactivity);
  const frontier: Spot[] = [];
  for (const spot of spots.sort((a, b) => b.interactivity - a.interactivity || b.throughput - a.throughput)) {
    if (spot.throughput > (frontier.at(-1)?.throughput ?? 0)) frontier.push(spot);
  }
  return frontier;
}

/** Interpolates along a frontier, and never beyond its ends. */
function throughputAt(frontier: readonly Spot[], interactivity: number): number | undefined {
  const index = frontier.findIndex((spot) => spot.interactivity <= interactivity);
  const [fast, slow] = [frontier[index - 1], frontier[index]];
  if (slow?.interactivity === interactivity) return slow.throughput;
  if (!fast || !slow) return undefined;
  const share = (interactivity - slow.interactivity) / (fast.interactivity - slow.interactivity);
  return slow.throughput + share * (fast.throughput - slow.throughput);
}

const change = (now?: number, before?: number): number | undefined => (now && before ? now / before - 1 : undefined);

/** The candidates' series, from the one whose settings are nearest to this series'. Equals keep their order. */
export function nearestFirst(series: readonly Point[], candidates: readonly Named<Point>[]): Named<Point>[][] {
  const partsOf = (points: readonly Point[]): [Point, ...Point[]][] => [
    ...groupBy(points, ({ step }) => step.settings.id).values(),
  ];
  const own = partsOf(series);
  const distance = (variant: readonly Point[]): number =>
    sum(own.map((part) => Math.min(...partsOf(variant).map((other) => differences(part, other)))));
  return [...groupBy(candidates, (point) => point.series).values()]
    .map((points) => ({ points, distance: distance(points) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ points }) => points);
}

function compareKind(points: readonly Named<Point>[], earlier: readonly Named<Point>[]): Change[] {
  const newestFirst = earlier.toSorted((a, b) => b.run.startedAt - a.run.startedAt);
  const byBenchmark = groupBy(newestFirst, ({ run }) => run.benchmark);
  return [...groupBy(points, ({ series }) => series).values()].flatMap((series) => {
    // A benchmark is held to its own earlier results, and to its like only if it is new or renamed.
    const namesakes = byBenchmark.get(series[0].run.benchmark);
    const peers = namesakes ? nearestFirst(series, namesakes)[0]! : nearestFirst(series, newestFirst).flat();
    const [own, reference] = [frontierOf(series), frontierOf(peers)];
    return series.map((point) => {
      const { metrics, conc } = point;
      const baseline = peers.find((peer) => peer.conc === conc);
      // A point inside its own frontier would look like a loss even against itself.
      const spot = own.find((each) => each === metrics);
      return {
        point,
        baseline,
        throughput: change(metrics?.throughput, baseline?.metrics?.throughput),
        interactivity: change(metrics?.interactivity, baseline?.metrics?.interactivity),
        atEqualInteractivity: spot && change(spot.throughput, throughputAt(reference, spot.interactivity)),
      };
    });
  });
}

/** Pairs points that have one key and ask the same question. */
export function compare(current: Collection, earlier: Collection, keyOf = kindOf): Comparison {
  const byKind = groupBy(earlier.points, keyOf);
  const peersOf = (point: Point): Named<Point>[] =>
    byKind.get(keyOf(point))?.filter((peer) => peer.metrics && asksAlike(point, peer)) ?? [];
  const kinds = [...groupBy(current.points, (point) => keyOf(point) + questionOf(point)).values()];
  const changes = kinds
    .flatMap((points) => compareKind(points, peersOf(points[0])))
    .filter((each) => each.baseline || each.atEqualInteractivity !== undefined);
  const baseline = [...new Set(kinds.flatMap(([point]) => peersOf(point)))];
  return { changes, baseline, unmatched: current.points.length - changes.length };
}

/** The baseline's points that a benchmark which is still there has not been run at. */
export function notRerun({ baseline }: Comparison, current: Collection): Named<Point>[] {
  const runs = groupBy(current.points, (point) => `${point.run.benchmark}\0${kindOf(point)}`);
  return baseline.filter((point) =>
    runs.get(`${point.run.benchmark}\0${kindOf(point)}`)?.every(({ conc }) => conc !== point.conc),
  );
}

/** A result of each benchmark that passed something in the baseline, and that no current run has under any name. */
export function absentFrom(current: Collection, earlier: Collection): Result[] {
  const byName = (results: readonly Result[]): Map<string, [Result, ...Result[]]> =>
    groupBy(results, ({ run }) => run.benchmark);
  const now = byName([...current.points, ...current.evals]);
  const before = byName([...earlier.points, ...earlier.evals].filter(hasPassed));
  const kindsOf = ({ points }: Collection, name: string): string[] =>
    points.filter(({ run }) => run.benchmark === name).map((point) => kindOf(point));
  const newNames = new Set([...now.keys()].filter((name) => !before.has(name)));
  return [...before].flatMap(([name, [result]]) => {
    if (now.has(name)) return [];
    const kinds = kindsOf(earlier, name);
    const renamed = [...newNames].find((other) => kindsOf(current, other).some((kind) => kinds.includes(kind)));
    // One new name accounts for only one old one.
    return renamed !== undefined && newNames.delete(renamed) ? [] : result;
  });
}

/**
 * Whether a figure fell by more than `percent`, or a point that had a result now has none. Equal interactivity decides
 * only where no concurrency matches: a frontier is so steep at its fast end that it multiplies noise tenfold.
 */
export function regressed({ point, baseline, ...change }: Change, percent: number): boolean {
  const figures = baseline ? [change.throughput, change.interactivity] : [change.atEqualInteractivity];
  // The allowance keeps a fall of exactly the limit from failing by a rounding error.
  return !point.metrics || figures.some((each = 0) => each < -percent / 100 - 1e-9);
}
