import type { Cluster } from './schema/cluster.js';

/** Stands in a profile for what only the site can say. Scripts are written around it, and nothing can run with it. */
export const blankMark = 'FILL-IN';

export const isBlank = (value: unknown): value is string => typeof value === 'string' && value.includes(blankMark);

export interface Blank {
  /** As a profile spells it: `paths.models['org/name']`. */
  readonly field: string;
  readonly value: string;
}

function blanksUnder(value: unknown, field: string): Blank[] {
  if (isBlank(value)) return [{ field: field.slice(1), value }];
  if (typeof value !== 'object' || value === null) return [];
  const step = (key: string): string =>
    Array.isArray(value) ? `[${key}]` : /^[a-z]\w*$/i.test(key) ? `.${key}` : `['${key}']`;
  return Object.entries(value).flatMap(([key, child]) => blanksUnder(child, field + step(key)));
}

const holdsBlank = (value: unknown): boolean =>
  typeof value === 'object' && value !== null ? Object.values(value).some(holdsBlank) : isBlank(value);

/** Most profiles have none, and naming each field costs more than looking at it. */
export const blanksOf = (cluster: Cluster): Blank[] => (holdsBlank(cluster) ? blanksUnder(cluster, '') : []);
