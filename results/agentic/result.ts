import { maxFailedPercent } from '../../dsl/sweeps.js';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Labels } from '../../dsl/inferencex/labels.js';
import { replayCountFailure } from '../counts.js';
import { type Fields, labelFields, reported } from '../label-fields.js';
import { readJson } from '../read.js';
import { requestFailure } from '../requests.js';
import type { Replay } from './records.js';
import { replayWork, requestMetrics } from './request-metrics.js';
import { serverFields } from './server-metrics.js';

const summarySchema = z.object({
  metadata: z.object({ dataset: z.looseObject({}).optional() }).catch({}),
  theoretical_prefix_cache_hit: z.object({ avg: z.number(), unit: z.string().optional() }).optional().catch(undefined),
});

/** Why the replay fails, or undefined. */
export function replayFailure(replay: Replay): string | undefined {
  const { requests, records } = replay;
  const { duration, outputTokens } = replayWork(records);
  const failure = requestFailure(requests, maxFailedPercent.agentic);
  if (failure) return failure;
  if (outputTokens === 0) return 'No output tokens were counted.';
  return duration > 0 ? replayCountFailure(replay) : 'The records do not say when their requests started and ended.';
}

/** InferenceX's agentic result, less its power fields. `artifacts` is AIPerf's output folder. */
export async function agenticResult(replay: Replay, artifacts: string, labels: Labels, conc: number): Promise<Fields> {
  const { prefill, decode, gpus } = labels;
  const summaryFile = join(artifacts, 'profile_export_aiperf.json');
  const summary = existsSync(summaryFile) ? readJson(summaryFile, summarySchema, "AIPerf's summary") : undefined;
  const hits = summary?.theoretical_prefix_cache_hit;
  return {
    ...labelFields(labels, labels.model, conc),
    scenario_type: 'agentic-coding',
    num_gpus: gpus,
    tp: prefill.tp + reported(decode).tp,
    ep: Math.max(prefill.ep, decode.ep),
    dp_attention: String(prefill.dpAttention || decode.dpAttention),
    kv_offloading: labels['kv-offloading'] ?? 'none',
    kv_offload_backend: labels['kv-offload-backend'] ?? null,
    allocated_cpu_dram_gb: labels['total-cpu-dram-gb'],
    num_requests_total: replay.accounting.records_total,
    num_requests_successful: replay.records.length,
    request_accounting: replay.accounting,
    dataset: summary?.metadata.dataset,
    request_metrics: {
      ...requestMetrics(replay.records, gpus),
      cache: { theoretical_cache_hit_rate: hits ? hits.avg / (hits.unit === '%' ? 100 : 1) : null },
    },
    ...(await serverFields(join(artifacts, 'server_metrics_export.json'), replayWork(replay.records))),
  };
}
