import { type CacheUse, type Scrape, share } from '../cache-use.js';

export function cacheUse({ total, peak }: Scrape): CacheUse {
  const from = (source: string): number | null =>
    share(total('prompt_tokens_by_source', 'source', source), total('prompt_tokens_by_source'));
  const [local, external] = [from('local_cache_hit'), from('external_kv_transfer')];
  const gpuHitRate = local ?? share(total('prefix_cache_hits'), total('prefix_cache_queries'));
  return {
    gpuHitRate,
    hostHitRate: external ?? share(total('external_prefix_cache_hits'), total('external_prefix_cache_queries')),
    overallHitRate: external === null ? gpuHitRate : (local ?? 0) + external,
    gpuUsage: peak('kv_cache_usage_perc') ?? peak('gpu_cache_usage_perc'),
    hostUsage: peak('cpu_kv_cache_usage_perc'),
  };
}
