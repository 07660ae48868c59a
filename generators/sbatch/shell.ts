import type { Argv, TextEnv } from '../../dsl/launch/launch.js';
import { partsOf, type Text } from '../../dsl/launch/text.js';
import { quote } from '../quote.js';

export function words(...values: readonly (Text | number)[]): string {
  return values.map((value) => quote(typeof value === 'number' ? String(value) : value)).join(' ');
}

/** An option and its value, or nothing where there is no value. */
export function option(name: string, value: Text | number | undefined): string[] {
  return value === undefined || value === '' ? [] : [words(name, value)];
}

/** A command that goes on over several lines, each of them already quoted. */
export function call(...lines: readonly string[]): string {
  return lines.join(' \\\n  ');
}

/** Quoted whole where it must be quoted at all, which ShellCheck prefers in an array. */
export function envLines(env: TextEnv): string[] {
  return Object.entries(env).map(([name, value]) => quote([`${name}=`, ...partsOf(value)]));
}

/** Fewer numbers than this are easier to read written out. */
const shortestRange = 8;

/** Only numbers that bash would spell the same way. */
const wholeNumber = (word = ''): number => (/^(0|[1-9]\d{0,8})$/.test(word) ? Number(word) : NaN);

/** Writes each run of evenly rising numbers as bash does: `{1..128}`, or `{8..512..8}`. */
function withRanges(quoted: readonly string[]): string[] {
  const result: string[] = [];
  for (let start = 0; start < quoted.length;) {
    const first = wholeNumber(quoted[start]);
    const step = wholeNumber(quoted[start + 1]) - first;
    let length = 1;
    while (step > 0 && wholeNumber(quoted[start + length]) === first + length * step) length++;
    const isRange = length >= shortestRange;
    result.push(isRange ? `{${first}..${quoted[start + length - 1]}${step > 1 ? `..${step}` : ''}}` : quoted[start]!);
    start += isRange ? length : 1;
  }
  return result;
}

/** Rows hold a fixed count, so that a changed value moves no other. */
const valuesPerRow = 16;

/** One flag to a line. A list that is too long for that goes on in rows below its flag. */
export function argvLines(argv: Argv): string[] {
  return argv.flatMap((line) => {
    const all = withRanges(line.map((word) => quote(word)));
    const [flag = '', ...values] = all;
    if (values.length <= valuesPerRow) return all.join(' ');
    const rows = Array.from({ length: Math.ceil(values.length / valuesPerRow) }, (_, row) =>
      values.slice(row * valuesPerRow, (row + 1) * valuesPerRow),
    );
    return [flag, ...rows.map((row) => `  ${row.join(' ')}`)];
  });
}

/** Puts a comment above the first of these paragraphs that has any lines. */
export function titled(title: string, paragraphs: readonly (readonly string[])[]): (readonly string[])[] {
  const [first, ...rest] = paragraphs.filter((lines) => lines.length > 0);
  return first ? [[`# ${title}`, ...first], ...rest] : [];
}

/** A bash array. An empty one is neither defined nor used. */
export interface ShellArray {
  readonly definition: readonly string[];
  readonly use: readonly string[];
}

export function array(name: string, lines: readonly string[]): ShellArray {
  if (lines.length === 0) return { definition: [], use: [] };
  // Each other character has a spelling of its own, so that `a.b` and `a-b` stay apart.
  const variable = name.replace(/^\d|\W/g, (character) => `_${character.charCodeAt(0).toString(16)}`);
  return { definition: [`${variable}=(`, ...lines.map((line) => `  ${line}`), ')'], use: [`"\${${variable}[@]}"`] };
}
