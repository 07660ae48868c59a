import { readFileSync } from 'node:fs';
import { packagePath } from '../package-path.js';
import type { Flag, Package } from './catalogue.js';
import { FlagTable } from './flag-table.js';
import { memoize } from './memoize.js';

/** The first and last release that something is in. An end that is left out is the history's own. */
export interface Span {
  readonly from?: string;
  readonly to?: string;
}

/** What each release of a package accepts. A flag has a row for every run of releases in which it did not change. */
export interface History {
  /** Oldest first. */
  readonly releases: readonly string[];
  readonly flags: readonly (Flag & Span)[];
  /** The environment variables that its source names. */
  readonly variables: readonly ({ readonly name: string } & Span)[];
}

export function historyFile(name: Package): string {
  return packagePath('dsl/flags/data', `${name}.json`);
}

export const historyOf = memoize((name: Package) => JSON.parse(readFileSync(historyFile(name), 'utf8')) as History);

export function rowsIn<Row extends Span>(rows: readonly Row[], releases: readonly string[], release: string): Row[] {
  const index = releases.indexOf(release);
  return rows.filter(
    ({ from, to }) => (!from || releases.indexOf(from) <= index) && (!to || releases.indexOf(to) >= index),
  );
}

export const releaseTable = memoize((name: Package, release: string) => {
  const { flags, releases } = historyOf(name);
  return new FlagTable(rowsIn(flags, releases, release));
});

/** Every flag that any release has had, as the last one to have it defined it. */
export const overallTable = memoize((name: Package) => {
  const { flags, releases } = historyOf(name);
  const end = ({ to }: Span): number => (to ? releases.indexOf(to) : releases.length);
  return new FlagTable(flags.toSorted((a, b) => end(a) - end(b)));
});
