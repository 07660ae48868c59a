import { readFileSync } from 'node:fs';
import { packagePath } from '../package-path.js';
import type { Flag, Package, Setting } from './catalogue.js';
import { FlagTable } from './flag-table.js';
import { isBefore } from './image-version.js';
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
  /** The fields of the JSON flags that refuse any other. */
  readonly fields: readonly (Setting & Span)[];
  /** The environment variables that its source names. */
  readonly variables: readonly (Setting & Span)[];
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

export const releaseSettings = memoize((name: Package, kind: 'fields' | 'variables', release: string) => {
  const history = historyOf(name);
  return new Map(rowsIn(history[kind], history.releases, release).map((row): [string, Setting] => [row.name, row]));
});

/** A catalogued release, or the two that a build lies between. Empty for one that lies beyond them all. */
export const releasesAround = memoize((name: Package, version: string): string[] => {
  const { releases } = historyOf(name);
  if (releases.includes(version)) return [version];
  const [, base, suffix = ''] = /^(\d+\.\d+\.\d+)(.*)/.exec(version) ?? [];
  if (!base) return [];
  const isEarly = /dev|rc/.test(suffix);
  const next = releases.findIndex((release) => (isEarly ? !isBefore(release, base) : isBefore(base, release)));
  return next > 0 ? releases.slice(next - 1, next + 1) : [];
});

/** Every flag that any release has had, as the last one to have it defined it. */
export const overallTable = memoize((name: Package) => {
  const { flags, releases } = historyOf(name);
  const end = ({ to }: Span): number => (to ? releases.indexOf(to) : releases.length);
  return new FlagTable(flags.toSorted((a, b) => end(a) - end(b)));
});
