import { isObject } from '../data.js';
import { dashed } from '../flags/flag-set.js';
import type { Flags } from '../schema/values.js';
import type { Argv } from './launch.js';
import { type TextJson, wordOf } from './text.js';

export type Options = Readonly<Record<string, TextJson | undefined>>;

/** Whether a flag's value goes on a command line as JSON. */
export function isStructured(value: unknown): boolean {
  return isObject(value) || (Array.isArray(value) && value.some((item) => isObject(item) || Array.isArray(item)));
}

const wordsOf = (value: TextJson): readonly TextJson[] =>
  Array.isArray(value) && !isStructured(value) ? value : [value];

/** As srtctl writes flags: `true` is the bare flag, `false` and `null` are nothing, and a list is several words. */
export function flagLines(options: Options, spell: (flag: string) => string = (flag) => flag): Argv {
  return Object.entries(options).flatMap(([flag, value]) => {
    if (value === undefined || value === null || value === false) return [];
    const values: readonly TextJson[] = value === true ? [] : wordsOf(value);
    return [[`--${spell(flag)}`, ...values.map(wordOf)]];
  });
}

/** A worker's own flags, which srtctl sorts. */
export function sortedLines(flags: Flags, spell: (flag: string) => string = dashed): Argv {
  return flagLines(Object.fromEntries(Object.entries(flags).sort(([a], [b]) => (a < b ? -1 : 1))), spell);
}

/** A router's own flags, which are repeated for each item of a list. */
export function repeatedLines(flags: Flags): Argv {
  return Object.entries(flags).flatMap(([flag, value]) =>
    wordsOf(value).flatMap((item) => flagLines({ [flag]: item }, dashed)),
  );
}
