import type { Bounds, CataloguedEngine } from './catalogue.js';
import { historyOf, releaseSettings, releaseTable } from './history.js';
import { memoize } from './memoize.js';

export function isWithin(
  number: number,
  { gt = -Infinity, ge = -Infinity, lt = Infinity, le = Infinity }: Bounds,
): boolean {
  return number > gt && number >= ge && number < lt && number <= le;
}

const words = { gt: 'above', ge: 'at least', lt: 'below', le: 'at most' } as const;

/** `above 0 and at most 1`. */
export function boundsText(bounds: Bounds): string {
  const sides = (Object.keys(words) as (keyof Bounds)[]).filter((side) => bounds[side] !== undefined);
  return sides.map((side) => `${words[side]} ${bounds[side]}`).join(' and ');
}

/** The flags and fields that any release limits, and the limits that each has had. */
export const boundsEver = memoize((engine: CataloguedEngine) => {
  const { flags, fields } = historyOf(engine);
  const ever = new Map<string, Bounds[]>();
  for (const { name, bounds } of [...flags, ...fields]) if (bounds) ever.set(name, [...(ever.get(name) ?? []), bounds]);
  return ever;
});

export function boundsIn(engine: CataloguedEngine, release: string, path: string): Bounds | undefined {
  return (releaseSettings(engine, 'fields', release).get(path) ?? releaseTable(engine, release).exact(path))?.bounds;
}
