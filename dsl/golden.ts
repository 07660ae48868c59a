import type { Model } from './schema/model.js';

type Curve = NonNullable<Model['acceptance']>[string];

/**
 * The model's golden curves, by draft model or method, for drafts that are sampled in this way.
 * One under a key such as `dspark:greedy` replaces the one under `dspark`, and holds for no other way.
 */
export function goldenCurves({ acceptance = {} }: Model, sampling: string | undefined): Record<string, Curve> {
  const entries = Object.entries(acceptance).map(([key, curve]) => [key.split(':'), curve] as const);
  const under = (way: string | undefined): [string, Curve][] =>
    entries.flatMap(([[key = '', own], curve]) => (own === way ? [[key, curve]] : []));
  return Object.fromEntries([...under(undefined), ...under(sampling)]);
}
