/** The combinations that `.vary()` makes, and what each is called. */
import { canonicalJson, groupBy, isObject } from '../data.js';
import { limits } from '../limits.js';
import { Problem } from '../problem.js';
import { type AxisValue, axisName } from '../schema/allocation.js';
import { parse } from '../schema/parse.js';
import { type Json, json } from '../schema/values.js';
import { sha256 } from '../sha256.js';
import { Layout, layoutName } from './layout.js';

/** Each axis lists its values, or gives each a label: `{ chunk: [8192, 16384], build: { stable, nightly } }`. */
export type Axes = Readonly<Record<string, readonly unknown[] | Readonly<Record<string, unknown>>>>;

/** One value from each axis. */
export type Combination<A extends Axes> = {
  readonly [K in keyof A]: A[K] extends readonly (infer Value)[] ? Value : A[K][keyof A[K]];
};

/** Where a benchmark lies on one axis. */
export interface Coordinate {
  readonly axis: string;
  readonly value: AxisValue;
  /** What it adds to the benchmark's name. */
  readonly suffix: string;
}

type Choice = Coordinate & { readonly given: unknown };

const longestWord = 48;

function refuse(message: string): never {
  throw new Problem('invalid-value', message);
}

/** A value as a table's cell. */
function cellOf(axis: string, given: unknown): AxisValue {
  if (given instanceof Layout)
    return (given.shape.workers > 1 ? `${given.shape.workers}x` : '') + layoutName(given.shape);
  if (given === undefined) return null;
  if (!json.safeParse(given).success) {
    refuse(
      `The axis ${axis} has a value that is neither a layout nor JSON data, so it cannot be part of a name. ` +
        `Label its values: ${axis}: { first: ..., second: ... }.`,
    );
  }
  return typeof given === 'object' && given !== null ? canonicalJson(given as Json) : (given as AxisValue);
}

function suffixOf(axis: string, value: AxisValue, needsDigest = false): string {
  if (typeof value === 'number' && !needsDigest) return `-${axis}${/\d$/.test(axis) ? '-' : ''}${value}`;
  const word = String(value ?? 'none').replace(/[^\w.+]+/g, '-');
  // The end of an image or a path is what tells it from the others.
  const digest = (needsDigest || word.length > longestWord) && sha256(JSON.stringify(value)).slice(0, 6);
  return ['', axis, word.slice(-longestWord).replace(/^-|-$/g, '') || 'empty', ...(digest ? [digest] : [])].join('-');
}

function choicesOn(axis: string, values: unknown): Choice[] {
  parse(axisName, axis, `The axis ${JSON.stringify(axis)}`);
  const cells = Array.isArray(values)
    ? Array.from(values, (given: unknown) => [cellOf(axis, given), given] as const)
    : Object.entries(isObject(values) ? values : {});
  if (cells.length === 0) refuse(`The axis ${axis} has no values. List at least one: ${axis}: [1, 2].`);
  const [repeated] = [...groupBy(cells, ([value]) => value)].find(([, alike]) => alike.length > 1) ?? [];
  if (repeated !== undefined) refuse(`The axis ${axis} has ${repeated} twice. List each value once.`);

  // Some file systems ignore case.
  const keyOf = (value: AxisValue): string => suffixOf(axis, value).toLowerCase();
  const namesakes = groupBy(cells, ([value]) => keyOf(value));
  return cells.map(([value, given]) => {
    return { axis, value, given, suffix: suffixOf(axis, value, namesakes.get(keyOf(value))!.length > 1) };
  });
}

/** In the order of nested loops, with the first axis outermost. */
export function combinationsOf(axes: Axes): Choice[][] {
  const choices = Object.entries(isObject(axes) ? axes : {}).map(([axis, values]) => choicesOn(axis, values));
  if (choices.length === 0) refuse('.vary() has no axis. Give at least one: .vary({ chunk: [8192, 16384] }, ...).');
  const count = choices.reduce((product, { length }) => product * length, 1);
  if (count > limits.combinations) {
    const sizes = choices.map((each) => `${each.length} of ${each[0]!.axis}`).join(' × ');
    throw new Problem(
      'too-large',
      `.vary() would make ${count} benchmarks (${sizes}). The limit is ${limits.combinations}. List fewer values or axes.`,
    );
  }
  return choices.reduce<Choice[][]>((all, each) => all.flatMap((outer) => each.map((one) => [...outer, one])), [[]]);
}

/** For a benchmark whose name was given in full. */
export const withoutSuffixes = (coordinates: readonly Coordinate[] = []): Coordinate[] =>
  coordinates.map((coordinate) => ({ ...coordinate, suffix: '' }));

/** Puts a combination after the axes that its benchmark had already, and before any that were varied within it. */
export function withCombination(
  outer: readonly Coordinate[],
  combination: readonly Coordinate[],
  built: readonly Coordinate[],
): Coordinate[] {
  const inner = built.filter(({ axis }) => !outer.some((each) => each.axis === axis));
  const twice = combination.find(({ axis }) => [...outer, ...inner].some((each) => each.axis === axis));
  if (twice) refuse(`This benchmark is already varied by ${twice.axis}. Give one of the two axes another name.`);
  return [...outer, ...combination, ...inner].map(({ axis, value, suffix }) => ({ axis, value, suffix }));
}
