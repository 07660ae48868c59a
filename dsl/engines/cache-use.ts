/** Figures from the engine's Prometheus metrics. Each is null where the engine did not report it. */
export interface Scrape {
  /** A counter's increase, or a gauge's peak, added over the series that have this label. */
  total(name: string, label?: string, value?: string): number | null;
  peak(name: string): number | null;
}

export interface CacheUse {
  readonly gpuHitRate: number | null;
  readonly hostHitRate: number | null;
  readonly overallHitRate: number | null;
  readonly gpuUsage: number | null;
  readonly hostUsage?: number | null;
  readonly gpuTokens?: number | null;
}

export const share = (part: number | null, whole: number | null): number | null =>
  part !== null && whole ? part / whole : null;
