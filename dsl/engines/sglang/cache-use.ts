import { type CacheUse, type Scrape, share } from '../cache-use.js';

export function cacheUse({ total, peak }: Scrape): CacheUse {
  const hits = (source?: string): number | null =>
    share(total('cached_tokens', source && 'cache_source', source), total('prompt_tokens'));
  return {
    gpuHitRate: hits('device'),
    hostHitRate: hits('host'),
    overallHitRate: hits(),
    gpuUsage: peak('token_usage'),
    hostUsage: share(peak('hicache_host_used_tokens'), peak('hicache_host_total_tokens')),
    gpuTokens: total('max_total_num_tokens'),
  };
}
