/** Tells a change of one point from its noise. docs/performance.md says how well, on real nightly runs. */
import { mapValues, median } from '../../dsl/data.js';
import type { Metrics } from '../result.js';

export type Verdict = 'worse' | 'unsure' | 'better' | 'same';

export type Figure = 'throughput' | 'interactivity';

/** One side's measurements of a point: a list for each job, oldest first, of that job's repeats. */
export type Jobs = readonly (readonly Pick<Metrics, Figure>[])[];

/** Changes and noise are fractions of `a`, and below 0 is worse. */
export interface Shift {
  readonly verdict: Verdict;
  /** Each side's median. */
  readonly a: number;
  readonly b: number;
  readonly change: number;
  /** How far A's own measurements lie to both sides of their median. It takes three to tell. */
  readonly noise?: number;
  /** The change in each of B's jobs. */
  readonly byJob: readonly number[];
}

export interface Judgement extends Partial<Record<Figure, Shift>> {
  readonly verdict: Verdict;
}

/** Anything smaller is no change. */
const margin = 0.0275;
/** A fall earns a rerun sooner, since one lucky run could hide it for good. */
const suspectFall = 0.02;
/**
 * Repeats on one server miss the noise between starts, so they confirm only what a start seldom explains. The nightly
 * runs have no repeats, so they have not tested this limit.
 */
const betweenStarts = 0.04;
/** Machines drift, so only the latest jobs count. */
const jobsKept = { a: 5, b: 3 };

/** One side alone would take a single broken night for noise, and hide every fall after it. */
function noiseOf(values: readonly number[], middle: number): number | undefined {
  if (values.length < 3) return undefined;
  return Math.max(0, Math.min(Math.max(...values) - middle, middle - Math.min(...values)) / middle);
}

interface Evidence extends Omit<Shift, 'verdict'> {
  readonly confirmed?: 'worse' | 'better';
  /** Whether each of B's jobs showed something that is worth a rerun. */
  readonly sighted: readonly boolean[];
}

function weigh(before: readonly number[][], after: readonly number[][]): Evidence {
  const a = median(before.map(median));
  const noise = noiseOf(before.flat(), a);
  const changeOf = (value: number): number => value / a - 1;
  const byJob = after.map(median).map(changeOf);
  // The allowance keeps a change of exactly the limit from passing it by a rounding error.
  const exceeds = (change: number, sign: number, limit: number): boolean =>
    sign * change > Math.max(limit, noise ?? 0) + 1e-9;
  const isSighting = (change: number, sign: number): boolean => exceeds(change, sign, sign < 0 ? suspectFall : margin);

  function isConfirmed(sign: number): boolean {
    const [, ...later] = byJob.filter((change) => isSighting(change, sign));
    if (after.length > 1) return later.some((change) => exceeds(change, sign, margin));
    const repeats = after[0]!.map(changeOf);
    const agree = repeats.length > 1 && repeats.every((change) => exceeds(change, sign, margin));
    return agree && exceeds(byJob[0]!, sign, betweenStarts);
  }

  const b = median(after.map(median));
  const confirmed = isConfirmed(-1) ? 'worse' : isConfirmed(1) ? 'better' : undefined;
  const sighted = byJob.map((change) => isSighting(change, Math.sign(change)));
  return { a, b, change: changeOf(b), noise, byJob, confirmed, sighted };
}

/** A point is as bad as the worse of its figures, so a trade-off is `worse`. */
export function judge(a: Jobs, b: Jobs): Judgement {
  const evidenceOn = (figure: Figure): Evidence | undefined => {
    const valuesIn = (jobs: Jobs): number[][] =>
      jobs.map((job) => job.flatMap((each) => each[figure] || [])).filter((job) => job.length > 0);
    const [before, after] = [valuesIn(a.slice(-jobsKept.a)), valuesIn(b.slice(-jobsKept.b))];
    return before.length > 0 && after.length > 0 ? weigh(before, after) : undefined;
  };
  const evidence = { throughput: evidenceOn('throughput'), interactivity: evidenceOn('interactivity') };
  // The job after a first sighting is its rerun, and settles the point whatever it shows.
  const wasRerun = Object.values(evidence).some((each) => each?.sighted.at(-2));
  const shifts = mapValues(evidence, (each): Shift | undefined => {
    if (!each) return undefined;
    const { confirmed, sighted, ...figures } = each;
    return { verdict: confirmed ?? (sighted.at(-1) && !wasRerun ? 'unsure' : 'same'), ...figures };
  });
  const has = (verdict: Verdict): boolean => Object.values(shifts).some((each) => each?.verdict === verdict);
  return { verdict: (['worse', 'unsure', 'better'] as const).find(has) ?? 'same', ...shifts };
}
