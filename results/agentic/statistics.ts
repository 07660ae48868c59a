import { sum } from '../../dsl/data.js';

/** InferenceX's summary of a distribution. It is empty when there were no values. */
export type Summary = Partial<Record<'mean' | 'p50' | 'p75' | 'p90' | 'p95' | 'p99' | 'std', number>>;

const inferencexPercentiles = [50, 75, 90, 95];

/** Percentiles are interpolated linearly, and the deviation is the population's. */
export function summarise(values: readonly number[], percentiles = inferencexPercentiles): Summary {
  if (values.length === 0) return {};
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number => {
    const rank = (sorted.length - 1) * share;
    const [below, above] = [sorted[Math.floor(rank)]!, sorted[Math.ceil(rank)]!];
    return below + (rank % 1) * (above - below);
  };
  const mean = sum(values) / values.length;
  const std = Math.sqrt(sum(values.map((value) => (value - mean) ** 2)) / values.length);
  return { mean, ...Object.fromEntries(percentiles.map((each) => [`p${each}`, at(each / 100)])), std };
}

/** Rates from times per token. Each statistic is the inverse of the same one of the times, so p90 is the slow tail. */
export function summariseRates(secondsPerToken: readonly number[], percentiles?: number[]): Summary {
  if (secondsPerToken.length === 0) return {};
  const inverses = Object.entries(summarise(secondsPerToken, percentiles)).map(([name, value]) => [name, 1 / value]);
  return { ...Object.fromEntries(inverses), std: summarise(secondsPerToken.map((value) => 1 / value)).std };
}
