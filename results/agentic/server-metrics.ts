import { createReadStream, existsSync } from 'node:fs';
import { z } from 'zod';
import { sum } from '../../dsl/data.js';
import { type Scrape, share } from '../../dsl/engines/cache-use.js';
import { engines } from '../../dsl/engines/index.js';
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
  const prefixes = new Set(names.map((name) => name.split(/[:_]/)[0]));
  const adapter = Object.values(engines).find(({ name, cacheUse }) => cacheUse && prefixes.has(name));
  const scrape = scrapeOf(scraped, adapter?.name ?? '');
  const use = adapter?.cacheUse?.(scrape);
  return {
    server_metrics: {
      present: names.length > 0,
      adapter: adapter?.name ?? 'none',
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
