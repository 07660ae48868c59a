/** What a program's parser takes, by its catalogue. */
import type { Flag, Package } from './catalogue.js';
import type { FlagTable } from './flag-table.js';
import { historyOf, releasesAround, releaseTable } from './history.js';
import { memoize } from './memoize.js';
import { didYouMean, slip } from './suggest.js';

export interface KnownParser {
  /** The release or image, for messages. */
  readonly label: string;
  /** Without a catalogue of its own, only slips of the hand can be told from flags that are new. */
  readonly isExact: boolean;
  /** The definitions that the flag may have there, or else what is wrong and how to mend it. */
  flag(spelling: string): readonly Flag[] | string;
}

/** Says when something that `release` lacks was last or is next there. */
export function whenPresent(name: Package, release: string, isIn: (release: string) => unknown): string | undefined {
  const { releases } = historyOf(name);
  const index = releases.indexOf(release);
  const last = releases.slice(0, index).findLastIndex(isIn);
  if (last >= 0) return `It was removed in ${releases[last + 1]}.`;
  const first = releases.slice(index).find(isIn);
  return first && `It was added in ${first}.`;
}

/** What to tell of a flag that is not there. */
interface Hints {
  history?(spelling: string): string | undefined;
  /** Where the setting belongs instead. */
  home?(spelling: string): string | undefined;
  /** What chooses the release. Default: an image. */
  readonly source?: string;
}

export function lookUp(
  tables: readonly FlagTable[],
  label: string,
  spelling: string,
  hints: Hints = {},
): Flag[] | string {
  const matches = tables.map((table) => table.matches(spelling));
  const found = matches.filter(({ length }) => length === 1).flat();
  if (found.length > 0) return found;
  const candidates = (matches[0] ?? []).map(({ name }) => name);
  const history = hints.history?.(spelling);
  const advice =
    candidates.length > 1
      ? `Write out one of ${candidates.slice(0, 5).join(', ')}.`
      : (hints.home?.(spelling) ?? didYouMean(spelling, tables[0]?.spellings ?? [], history ? slip : undefined));
  return [
    `${label} has no flag ${spelling}.`,
    history,
    advice ?? `Remove it, or use ${hints.source ?? 'an image'} that has it.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** The parser of a program that comes beside the engine. Where its version is unknown, what any release takes will do. */
export const parserOf = memoize((name: Package, version: string): KnownParser => {
  const around = releasesAround(name, version);
  const all = historyOf(name).releases;
  const tables = (around.length > 0 ? around : all.toReversed()).map((release) => releaseTable(name, release));
  const label = `${name} ${around.length > 0 ? version : `${all[0]} to ${all.at(-1)}`}`;
  const history = (spelling: string): string | undefined =>
    around[0] && whenPresent(name, around[0], (release) => releaseTable(name, release).exact(spelling));
  return {
    label,
    isExact: true,
    flag: memoize((spelling: string) => lookUp(tables, label, spelling, { history, source: 'a release' })),
  };
});
