/** Says like commands once, with the library's `repeat`. ShellCheck's time goes with the count of words. */
import { wordsIn } from '../quote.js';
import { call } from './shell.js';

/** Comes before the words that differ: one for each command, in order. */
export const marker = 'EACH';

export interface Command {
  /** Already quoted. */
  readonly lines: readonly string[];
  /** Neighbours of one kind may be said once. Without a kind, it is always written out. */
  readonly kind?: string;
}

/** Fewer commands than this are easier to read written out. */
const fewest = 3;
const columns = 116;

/** What must not differ: a flag's or variable's name, and all of an array or a range, since those are many words. */
const fixedPart = (word: string): string =>
  /^\{|\[@]/.test(word) ? word : (/^\$?["']?(-[^=]*|\w+=)/.exec(word)?.[1] ?? '');

function shapeOf({ lines, kind }: Command): string | undefined {
  const words = lines.map(wordsIn);
  if (kind === undefined || words.some((line) => line.includes(marker))) return undefined;
  return JSON.stringify([kind, words.map((line) => line.map(fixedPart))]);
}

/** Words that differ only in one evenly rising number, as one: `decode_w{0..7}`. */
function asRange(words: readonly string[]): string | undefined {
  const [first = [], second = []] = words.slice(0, 2).map((word) => word.split(/(\d+)/));
  const at = first.findIndex((piece, index) => piece !== second[index]);
  const [head, tail] = [first.slice(0, at).join(''), first.slice(at + 1).join('')];
  const [start, step] = [Number(first[at]), Number(second[at]) - Number(first[at])];
  const last = start + step * (words.length - 1);
  const rises = at % 2 === 1 && step > 0 && Number.isSafeInteger(last);
  if (!rises || words.some((word, index) => word !== `${head}${start + step * index}${tail}`)) return undefined;
  // Braces do not expand in a subscript, and only plain quotes can be closed and opened again around them.
  if (/\$\{[^}]*$|\$'|\\$/.test(head) || tail.includes("$'")) return undefined;
  const quote = /^["']/.exec(head)?.[0] ?? '';
  const [before, after] = [head === quote ? '' : head + quote, tail === quote ? '' : quote + tail];
  return `${before}{${start}..${last}${step > 1 ? `..${step}` : ''}}${after}`;
}

function rowsOf(words: readonly string[]): string[] {
  const count = Math.max(1, Math.floor(columns / Math.max(...words.map(({ length }) => length + 1))));
  const row = (index: number): string => `  ${words.slice(index * count, (index + 1) * count).join(' ')}`;
  return Array.from({ length: Math.ceil(words.length / count) }, (_, index) => row(index));
}

/** The same line of every command, as one. A list ends its line, and a long one goes on in rows below. */
function merged(lines: readonly string[], start: readonly string[]): string[] {
  const all = lines.map(wordsIn);
  const result: string[] = [];
  let line = [...start];
  for (const [index, word] of all[0]!.entries()) {
    const values = all.map((words) => words[index]!);
    const isShared = values.every((value) => value === word);
    const range = isShared ? undefined : asRange(values);
    if (isShared) line.push(word);
    else if (range) line.push(marker, range);
    else {
      const whole = [...line, marker, ...values].join(' ');
      result.push(...(whole.length <= columns ? [whole] : [[...line, marker].join(' '), ...rowsOf(values)]));
      line = [];
    }
  }
  return line.length > 0 ? [...result, line.join(' ')] : result;
}

function repeat(run: readonly Command[]): string {
  const lineOfAll = (index: number): string[] => run.map(({ lines }) => lines[index]!);
  const start = ['repeat', String(run.length)];
  return call(...run[0]!.lines.flatMap((_, index) => merged(lineOfAll(index), index === 0 ? start : [])));
}

/** A comment for a script that has any `repeat`. */
export function repeatLegend(lines: readonly string[]): string[] {
  const legend = `# \`repeat N\` runs a command N times. N words follow every ${marker}, and each time takes the next of them.`;
  return lines.some((line) => line.startsWith('repeat ')) ? [legend] : [];
}

/** The commands in their order, with each run of like ones as a single `repeat`. */
export function withRepeats(commands: readonly Command[]): string[] {
  const shapes = commands.length < fewest ? [] : commands.map(shapeOf);
  const runs: Command[][] = [];
  for (const [index, command] of commands.entries()) {
    if (shapes[index] !== undefined && shapes[index] === shapes[index - 1]) runs.at(-1)!.push(command);
    else runs.push([command]);
  }
  return runs.flatMap((run) => (run.length < fewest ? run.map(({ lines }) => call(...lines)) : repeat(run)));
}
