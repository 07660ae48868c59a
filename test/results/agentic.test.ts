import { expect, test } from 'vitest';
import { collect } from '../../results/collect.js';
import { inferencexFiles } from '../../results/inferencex-files.js';
import { sandbox } from '../support/sandbox.js';
import { jsonLines, powerFiles, replay, replayRecord } from './support/files.js';
import { disagg, type Files, only, replayFile, writeRun } from './support/runs.js';

const benchmark = disagg.agentic().offload({ backend: 'hicache', utilization: 0.5 }).conc([4]);
const near = (value: number) => expect.closeTo(value, 6);

async function resultOf(files: Files, allocation = only(benchmark)) {
  const { points } = await collect([writeRun(sandbox(), allocation, { files })]);
  const [[name, fields] = []] = inferencexFiles(points, []);
  return { name, fields, point: points[0] };
}

test("gives InferenceX's fields, from the measured requests that succeeded", async () => {
  const { name, fields, point } = await resultOf({
    [replayFile(4)]: jsonLines([replayRecord(-50, { phase: 'warmup' })]) + replay(10, 1),
    [replayFile(4, 'profile_export_aiperf.json')]: {
      metadata: { dataset: { loader: 'weka' } },
      theoretical_prefix_cache_hit: { unit: '%', avg: 80 },
    },
  });
  expect(name).toMatch(/^dsr1_p1x8_d1x8ep8dpa_conc4_kvdram-hicache_.*_conc4\.json$/);
  expect(point.requests).toEqual({ sent: 11, completed: 10 });
  expect(fields).toMatchObject({
    ...{
      scenario_type: 'agentic-coding',
      num_gpus: 16,
      tp: 16,
      ep: 8,
      dp_attention: 'true',
      dataset: { loader: 'weka' },
    },
    ...{
      kv_offloading: 'dram',
      kv_offload_backend: { name: 'hicache' },
      num_requests_total: 12,
      num_requests_successful: 10,
    },
    allocated_cpu_dram_gb: only(benchmark).deployment.offload!.dramGb,
    request_accounting: { records_warmup_dropped: 1, error_categories: { 'Internal Server Error': 1 } },
    request_metrics: {
      qps: { samples: 9, mean: 1 },
      cache: { theoretical_cache_hit_rate: 0.8 },
      latency: {
        ttft: { p50: near(0.55), p90: near(0.91), std: near(Math.sqrt(0.0825)) },
        intvty: { p50: near(1 / 0.055), p90: near(1 / 0.091) },
        e2e_norm_intvty: { mean: near(50) },
      },
      throughput: { duration_seconds: 11, per_gpu: { total_tput_tps: 1000 / 16 } },
    },
    server_metrics: { present: false, tokens: { prompt_total: 10_000, requests_completed: 10 } },
  });
});

const series = (...entries: [stats: object, labels?: object][]) => ({
  series: entries.map(([stats, labels]) => ({ stats, labels })),
});

test.each([
  [
    'sglang',
    {
      'sglang:prompt_tokens': series([{ total: 600 }], [{ total: 400 }]),
      'sglang:cached_tokens': series(
        [{ total: 500 }, { cache_source: 'device' }],
        [{ total: 250 }, { cache_source: 'host' }],
      ),
      'sglang:token_usage': series([{ max: 0.5 }], [{ max: 0.9 }]),
    },
  ],
  [
    'vllm',
    {
      'vllm:prompt_tokens_by_source': series(
        [{ total: 500 }, { source: 'local_cache_hit' }],
        [{ total: 250 }, { source: 'external_kv_transfer' }],
        [{ total: 250 }, { source: 'local_compute' }],
      ),
      'vllm:kv_cache_usage_perc': series([{ max: 0.9, avg: 0.2 }]),
    },
  ],
])("reads %s's cache metrics", async (adapter, metrics) => {
  const { fields } = await resultOf({ [replayFile(4, 'server_metrics_export.json')]: { metrics } });
  expect(fields).toMatchObject({
    server_metrics: {
      adapter,
      cache: { gpu_cache_hit_rate: 0.5, cpu_cache_hit_rate: 0.25, overall_cache_hit_rate: 0.75 },
      kv_cache: { gpu_usage_pct: 0.9, cpu_usage_pct: null },
    },
  });
});

test("reads ATOM's metrics under a router's spelling, and the traffic of KV offload", async () => {
  const totals = {
    prefix_cache_cached_tokens: 3,
    prefix_cache_full_tokens: 4,
    kv_offload_bytes_gpu_to_cpu: 90,
    kv_offload_time_gpu_to_cpu: 2,
  };
  const metrics = Object.fromEntries(
    Object.entries(totals).map(([name, total]) => [`atom_${name}_total`, series([{ total }])]),
  );
  const { fields } = await resultOf({ [replayFile(4, 'server_metrics_export.json')]: { metrics } });
  expect(fields).toMatchObject({
    server_metrics: {
      adapter: 'atom',
      cache: { overall_cache_hit_rate: 0.75 },
      kv_offload: { bandwidth_gpu_to_cpu_bytes_per_second: 45, bytes_cpu_to_gpu: null },
    },
  });
});

test("passes over the per-second slices that make an official replay's server metrics huge", async () => {
  // These slices are not JSON, so reading them would fail. The first list spans several chunks of the file.
  const entry = (total: number, slices: number) =>
    `{"timeslices": [${'{"start_ns": unread},\n'.repeat(slices)}], "stats": {"total": ${total}}}`;
  const file = `\uFEFF{"metrics": {"sglang:prompt_tokens": {"series": [${entry(600, 120_000)}, ${entry(7, 1)}]}}}`;
  const { fields } = await resultOf({ [replayFile(4, 'server_metrics_export.json')]: file });
  expect(fields).toMatchObject({ server_metrics: { tokens: { prompt_total: 607 } } });
});

test('integrates power from the first request to the last', async () => {
  const power = powerFiles({ prefill: 8, decode: 8 }, { times: [0, 3, 6, 9, 12] });
  const { fields } = await resultOf(power, only(benchmark.power({ required: true })));
  expect(fields).toMatchObject({ power_valid: 1, total_gpu_energy_j: 9600 * 11, joules_per_output_token: 105.6 });
});

test('names the line of an export that was cut short', async () => {
  const { point } = await resultOf({ [replayFile(4)]: replay(3).slice(0, -20) });
  expect(point.cause).toMatch(/profile_export\.jsonl:3: Truncated/);
});
