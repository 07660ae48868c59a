import { limits } from '../limits.js';
import { Problem } from '../problem.js';

function series(call: string, bounds: readonly number[], next: (value: number) => number): number[] {
  const [from = 0, to = 0] = bounds;
  const written = `${call}(${bounds.join(', ')})`;
  if (!bounds.every((bound) => Number.isSafeInteger(bound) && bound > 0) || from > to) {
    throw new Problem('invalid-value', `${written} is not a range. Give whole numbers above 0, the smaller first.`);
  }
  const values: number[] = [];
  for (let value = from; value <= to; value = next(value)) {
    if (values.push(value) <= limits.rangeLength) continue;
    throw new Problem('too-large', `${written} has over ${limits.rangeLength} values. Narrow it, or use doubling().`);
  }
  return values;
}

/**
 * Counts from `from` up to `to`, in steps of `step`, which is 1 by default. `to` is included if a step lands on it. All
 * three must be whole numbers above 0, and the list may have 10,000 values.
 *
 * @example
 * ```ts
 * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc(range(8, 32, 8));
 * ```
 * The script has:
 * ```sh
 * 'CONC_LIST=8 16 24 32'
 * ```
 */
export function range(from: number, to: number, step = 1): number[] {
  return series('range', [from, to, step], (value) => value + step);
}

/**
 * Doubles from `from`, and always ends on `to`, as InferenceX does.
 *
 * @example
 * ```ts
 * cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc(doubling(4, 48));
 * ```
 * The script has:
 * ```sh
 * 'CONC_LIST=4 8 16 32 48'
 * ```
 */
export function doubling(from: number, to: number): number[] {
  const values = series('doubling', [from, to], (value) => value * 2);
  return values.includes(to) ? values : [...values, to];
}
