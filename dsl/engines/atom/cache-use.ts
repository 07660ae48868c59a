import { type CacheUse, type Scrape, share } from '../cache-use.js';

export function cacheUse({ total, peak }: Scrape): CacheUse {
  // ATOM's count of cached tokens already includes those that it loaded from LMCache.
  const hitRate = share(total('prefix_cache_cached_tokens'), total('prefix_cache_full_tokens'));
  return {
    gpuHitRate: hitRate,
    hostHitRate: share(total('lmcache_loaded_tokens'), total('prefix_cache_full_tokens')),
    overallHitRate: hitRate,
    gpuUsage: peak('kv_cache_usage_ratio'),
  };
}
