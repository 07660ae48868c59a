/** A search's objectives, as the client and the results name them. */
import type { Objectives } from './schema/search.js';

/** Limits by the name of the figure that they bound, such as `ttftMs.p99` or `failedPercent`. */
export type Limits = Readonly<Record<string, number>>;

export function limitsOf({ failedPercent, ...latencies }: Objectives): Limits {
  const limits = Object.entries(latencies).flatMap(([name, given = {}]) =>
    Object.entries(given).map(([percentile, limit]) => [`${name}.${percentile}`, limit]),
  );
  return { ...Object.fromEntries(limits), ...(failedPercent !== undefined && { failedPercent }) };
}

export function describeLimits(limits: Limits): string {
  const sign = (name: string): string => (name.startsWith('tokensPerUser') ? '>=' : '<=');
  return Object.entries(limits)
    .map(([name, limit]) => `${name} ${sign(name)} ${limit}`)
    .join(', ');
}
