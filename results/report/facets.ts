import { byNumbers, groupBy } from '../../dsl/data.js';
import type { Settings } from '../runs/run.js';
import type { Entry } from './entries.js';

/** One thing that the reader can filter by. */
export interface Facet {
  readonly source: 'labels' | 'axes' | 'settings';
  readonly name: string;
  /** `null` stands for the entries that do not have it. */
  readonly values: readonly (string | null)[];
  /** The kinds of entry that it says anything about. A load's setting hides no eval, and no baseline. */
  readonly kinds: readonly Entry['kind'][];
}

type Values = Readonly<Record<string, string>>;

/** `byNumbers` alone would put 0.9 before 0.85. */
const inOrder = (a: string, b: string): number => Number(a) - Number(b) || byNumbers(a, b);

/** Each name that some of these have, with its values. */
function valuesIn(all: readonly Values[]): Map<string, Facet['values']> {
  const byName = groupBy(all.flatMap(Object.entries<string>), ([name]) => name);
  return new Map(
    [...byName].map(([name, found]) => {
      const values = [...new Set(found.map(([, value]) => value))].sort(inOrder);
      return [name, found.length < all.length ? [...values, null] : values];
    }),
  );
}

/** Every label, and each axis and setting in which results differ. */
export function facetsOf(entries: readonly Entry[], settings: Readonly<Record<string, Settings['values']>>): Facet[] {
  const current = entries.filter(({ kind }) => kind !== 'baseline');
  const named = (source: 'labels' | 'axes'): Facet[] =>
    [...valuesIn(current.map((entry) => entry[source]))].map(([name, values]) => {
      return { source, name, values, kinds: ['load', 'eval', 'baseline'] };
    });
  const byKind = [...groupBy(current, ({ kind }) => kind)].flatMap(([kind, own]) => {
    const ids = [...new Set(own.map((entry) => entry.settings))];
    return [...valuesIn(ids.map((id) => settings[id]!))].map(([name, values]) => ({ kind, name, values }));
  });
  const ofSettings = [...groupBy(byKind, ({ name }) => name)].map(([name, found]): Facet => {
    const values = [...new Set(found.flatMap((each) => each.values))];
    return { source: 'settings', name, values, kinds: found.map(({ kind }) => kind) };
  });
  const differing = [...named('axes'), ...ofSettings.sort((a, b) => byNumbers(a.name, b.name))];
  return [...named('labels'), ...differing.filter(({ values }) => values.length > 1)];
}
