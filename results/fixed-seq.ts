import { z } from 'zod';
import type { Labels } from '../dsl/inferencex/labels.js';
import { maxFailedPercent } from '../dsl/sweeps.js';
import { type Fields, labelFields } from './label-fields.js';
import type { Work } from './power/energy.js';
import { readJson } from './read.js';
import { countRequests, requestFailure, type Requests } from './requests.js';

const amount = z.number('must be a finite number').nonnegative();
const tally = z.int().nonnegative().optional();

const rawSchema = z
  .looseObject({
    model_id: z.string(),
    max_concurrency: z.int().positive(),
    total_token_throughput: amount,
    output_throughput: amount,
    num_prompts: tally,
    completed: tally,
    // Requests that ended early. Only the generated client counts them.
    cut_short: tally,
    total_input_tokens: tally,
    total_output_tokens: tally,
    text_bytes: tally,
    chunks_received: tally,
    duration: amount.optional(),
    benchmark_start_time_unix: amount.optional(),
    benchmark_end_time_unix: amount.optional(),
    benchmark_outcome: z.looseObject({ status: z.string() }).optional(),
  })
  .superRefine((raw, context) => {
    for (const [key, input] of Object.entries(raw)) {
      if (!key.endsWith('_ms') || amount.safeParse(input).success) continue;
      context.addIssue({ code: 'custom', path: [key], input, message: 'must be a finite number, 0 or more' });
    }
  });

/** What a fixed-sequence client writes for one concurrency. */
export type RawResult = z.infer<typeof rawSchema>;

export function readRawResult(file: string): RawResult {
  return readJson(file, rawSchema, 'a benchmark result');
}

export function requestsOf({ num_prompts: sent, completed, cut_short }: RawResult): Requests | undefined {
  return sent === undefined || completed === undefined ? undefined : countRequests(sent, completed, cut_short);
}

/** Why the point fails, or undefined. */
export function rawFailure(raw: RawResult): string | undefined {
  const requests = requestsOf(raw);
  const failure = requests && requestFailure(requests, maxFailedPercent.fixedSeq);
  if (failure) return failure;
  if (raw.total_output_tokens === 0 || raw.output_throughput === 0) return 'No output tokens were counted.';
  if (raw.total_token_throughput < raw.output_throughput) return 'Its total throughput is under its output throughput.';
  if (raw.benchmark_outcome?.status === 'failed') return 'The client marked the point as failed.';
  return undefined;
}

export function workOf(raw: RawResult): Work {
  return {
    start: raw.benchmark_start_time_unix,
    end: raw.benchmark_end_time_unix,
    duration: raw.duration,
    requests: raw.completed,
    inputTokens: raw.total_input_tokens,
    outputTokens: raw.total_output_tokens,
  };
}

/** Each latency in seconds, and for each TPOT statistic its inverse: tokens per second per user. */
function latencyFields(raw: RawResult): Record<string, number> {
  const fields: Record<string, number> = {};
  for (const [key, ms] of Object.entries(raw)) {
    if (!key.endsWith('_ms') || typeof ms !== 'number') continue;
    const name = key.slice(0, -'_ms'.length);
    fields[name] = ms / 1000;
    if (name.includes('tpot') && ms > 0) fields[name.replace('tpot', 'intvty')] = 1000 / ms;
  }
  return fields;
}

/** InferenceX's `agg_*.json`, less its power fields. */
export function aggregate(raw: RawResult, labels: Labels): Fields {
  const { total_token_throughput: total, output_throughput: output } = raw;
  return {
    ...labelFields(labels, raw.model_id, raw.max_concurrency),
    isl: labels.isl,
    osl: labels.osl,
    benchmark_outcome: raw.benchmark_outcome,
    tput_per_gpu: total / labels.gpus,
    output_tput_per_gpu: output / (labels.decode.gpus || labels.gpus),
    input_tput_per_gpu: (total - output) / labels.prefill.gpus,
    ...latencyFields(raw),
  };
}
