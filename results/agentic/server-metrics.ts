import { createReadStream, existsSync } from 'node:fs';
import { z } from 'zod';
import { sum } from '../../dsl/data.js';
import type { Fields } from '../label-fields.js';
import type { Work } from '../power/energy.js';
import { limitMib, readJson, unreadable } from '../read.js';

const statistic = z.number().optional().catch(undefined);
const seriesSchema = z.object({
  labels: z.record(z.string(), z.unknown()).catch({}),
  stats: z.object({ total: statistic, sum: statistic, max: statistic, avg: statistic }).catch({}),
});
const exportSchema = z.object({
  metrics: z.record(z.string(), z.object({ series: z.array(seriesSchema).catch([]) })).catch({}),
});

/** Figures from the engine's Prometheus metrics. Each is null where the engine did not report it. */
interface Scrape {
  /** A counter's increase, or a gauge's peak, added over the series that have this label. */
  total(name: string, label?: string, value?: string): number | null;
  peak(name: string): number | null;
}

interface CacheUse {
  readonly gpuHitRate: number | null;
  readonly hostHitRate: number | null;
  readonly overallHitRate: number | null;
  readonly gpuUsage: number | null;
  readonly hostUsage?: number | null;
  readonly gpuTokens?: number | null;
}

const share = (part: number | null, whole: number | null): number | null =>
  part !== null && whole ? part / whole : null;

const engines: Readonly<Record<string, (scrape: Scrape) => CacheUse>> = {
  sglang({ total, peak }) {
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
  },
  vllm({ total, peak }) {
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
  },
  atom({ total, peak }) {
    // ATOM's count of cached tokens already includes those that it loaded from LMCache.
    const hitRate = share(total('prefix_cache_cached_tokens'), total('prefix_cache_full_tokens'));
    return {
      gpuHitRate: hitRate,
      hostHitRate: share(total('lmcache_loaded_tokens'), total('prefix_cache_full_tokens')),
      overallHitRate: hitRate,
      gpuUsage: peak('kv_cache_usage_ratio'),
    };
  },
};

function scrapeOf({ metrics }: z.infer<typeof exportSchema>, engine: string): Scrape {
  const seriesOf = (name: string): z.infer<typeof seriesSchema>[] =>
    [':', '_'].flatMap((joint) => ['', '_total'].flatMap((end) => metrics[engine + joint + name + end]?.series ?? []));
  return {
    total(name, label, value) {
      const matching = seriesOf(name).filter(({ labels }) => !label || labels[label] === value);
      const values = matching.flatMap(({ stats }) => stats.total ?? stats.sum ?? stats.max ?? stats.avg ?? []);
      return values.length > 0 ? sum(values) : null;
    },
    peak(name) {
      const values = seriesOf(name).flatMap(({ stats }) => stats.max ?? stats.avg ?? []);
      return values.length > 0 ? Math.max(...values) : null;
    },
  };
}

function offloadFields({ total }: Scrape, direction: string): Fields {
  const [bytes, seconds] = [total(`kv_offload_bytes_${direction}`), total(`kv_offload_time_${direction}`)];
  return {
    [`bytes_${direction}`]: bytes,
    [`time_${direction}`]: seconds,
    [`bandwidth_${direction}_bytes_per_second`]: share(bytes, seconds),
  };
}

/** An official replay's export runs to gigabytes, nearly all of it per-second `timeslices`. They hold no lists. */
async function readExport(file: string): Promise<z.infer<typeof exportSchema>> {
  let [kept, tail] = ['', ''];
  for await (const chunk of createReadStream(file, { encoding: 'utf8', highWaterMark: 2 ** 20 })) {
    const text = (tail + chunk).replace(/("timeslices"\s*:\s*\[)[^\]]*/g, '$1');
    // The tail is searched again with the next chunk, which may continue the key or its list.
    [kept, tail] = [kept + text.slice(0, -64), text.slice(-64)];
    if (kept.length > limitMib * 2 ** 20) throw unreadable(file, `Even its totals are over ${limitMib} MiB.`);
  }
  return readJson(file, exportSchema, "AIPerf's server metrics", (kept + tail).trim());
}

/** InferenceX's `server_metrics`, `kv_cache_pool_tokens` and `warnings`, from AIPerf's `server_metrics_export.json`. */
export async function serverFields(file: string, work: Required<Work>): Promise<Fields> {
  const scraped = existsSync(file) ? await readExport(file) : { metrics: {} };
  const names = Object.keys(scraped.metrics);
  const adapter = Object.keys(engines).find((engine) => names.some((name) => name.split(/[:_]/)[0] === engine));
  const scrape = scrapeOf(scraped, adapter ?? '');
  const use = engines[adapter ?? '']?.(scrape);
  return {
    server_metrics: {
      present: names.length > 0,
      adapter: adapter ?? 'none',
      metric_count: names.length,
      cache: {
        gpu_cache_hit_rate: use?.gpuHitRate ?? null,
        cpu_cache_hit_rate: use?.hostHitRate ?? null,
        external_cache_hit_rate: use?.hostHitRate ?? null,
        overall_cache_hit_rate: use?.overallHitRate ?? null,
      },
      kv_cache: {
        gpu_usage_pct: use?.gpuUsage ?? null,
        gpu_total_tokens: use?.gpuTokens ?? null,
        cpu_usage_pct: use?.hostUsage ?? null,
      },
      kv_offload: { ...offloadFields(scrape, 'gpu_to_cpu'), ...offloadFields(scrape, 'cpu_to_gpu') },
      tokens: {
        prompt_total: scrape.total('prompt_tokens') ?? work.inputTokens,
        generation_total: scrape.total('generation_tokens') ?? work.outputTokens,
        requests_completed: work.requests,
      },
    },
    kv_cache_pool_tokens: use?.gpuTokens ?? null,
    warnings: use ? undefined : ['AIPerf scraped no metrics of SGLang, vLLM or ATOM from the server.'],
  };
}
