import { byNumbers } from '../../../dsl/data.js';
import type { Flag, Setting } from '../../../dsl/flags/catalogue.js';
import { type History, rowsIn, type Span } from '../../../dsl/flags/history.js';

export interface Release {
  readonly flags: readonly Flag[];
  readonly fields: readonly Setting[];
  readonly variables: readonly Setting[];
}

/** One row for each run of releases in which an item stays the same. */
function pack<Item extends { readonly name: string }>(
  releases: readonly string[],
  itemsIn: (release: string) => readonly Item[],
): (Item & Span)[] {
  const rows: (Item & { from?: string; to?: string })[] = [];
  let previous = new Map<string, (typeof rows)[number]>();
  for (const release of releases) {
    const current: typeof previous = new Map();
    for (const item of new Map(itemsIn(release).map((each) => [each.name, each])).values()) {
      const key = JSON.stringify(item);
      const row = previous.get(key) ?? { ...item, from: release === releases[0] ? undefined : release };
      if (!previous.has(key)) rows.push(row);
      current.set(key, Object.assign(row, { to: release === releases.at(-1) ? undefined : release }));
    }
    previous = current;
  }
  return rows.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
}

/** A history with one release added or replaced. */
export function withRelease(history: History, version: string, release: Release): History {
  const releases = [...new Set([...history.releases, version])].sort(byNumbers);
  const stored = <Item extends Span>(rows: readonly Item[], each: string): Item[] =>
    rowsIn(rows, history.releases, each).map(({ from, to, ...item }) => item as Item);
  return {
    releases,
    flags: pack(releases, (each) => (each === version ? release.flags : stored(history.flags, each))),
    fields: pack(releases, (each) => (each === version ? release.fields : stored(history.fields, each))),
    variables: pack(releases, (each) => (each === version ? release.variables : stored(history.variables, each))),
  };
}
