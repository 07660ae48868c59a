import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { groupBy, mapValues } from '../../dsl/data.js';
import { Problem } from '../../dsl/problem.js';
import type { Fields } from '../label-fields.js';
import { parseJson, readJson } from '../read.js';
import { countRequests, type Requests } from '../requests.js';

const metric = z
  .union([z.number(), z.object({ value: z.number() }).transform(({ value }) => value)])
  .optional()
  .catch(undefined);

const recordSchema = z.object({
  metadata: z.object({
    benchmark_phase: z.string().nullish(),
    turn_index: z.number().nullish(),
    request_start_ns: z.number().nullish(),
    request_end_ns: z.number().nullish(),
  }),
  /** Times are in milliseconds. */
  metrics: z
    .object({
      time_to_first_token: metric,
      request_latency: metric,
      inter_token_latency: metric,
      full_response_inter_token_latency: metric,
      input_sequence_length: metric,
      output_sequence_length: metric,
      osl_mismatch_diff_pct: metric,
      http_req_data_sent: metric,
      http_req_data_received: metric,
      http_req_chunks_received: metric,
      num_images: metric,
      audio_duration: metric,
    })
    .catch({}),
  error: z.unknown().optional(),
});

/** One request, as AIPerf exports it. */
export type RequestRecord = z.infer<typeof recordSchema>;

/** What the generated client measured beside AIPerf, as totals over the requests that succeeded. */
const sizesSchema = z
  .object({ text_bytes: z.number(), least_prompt_tokens: z.number(), most_prompt_tokens: z.number() })
  .partial();

export interface Replay {
  /** The measured requests that succeeded. */
  readonly records: readonly RequestRecord[];
  readonly requests: Requests;
  readonly sizes: z.infer<typeof sizesSchema>;
  /** InferenceX's `request_accounting`, which also counts warm-ups. */
  readonly accounting: Fields;
}

/** Engines abort a request inside a stream of status 200, which AIPerf takes for a success. */
const isCutShort = ({ metrics }: RequestRecord): boolean => (metrics.osl_mismatch_diff_pct ?? 0) < -10;

function categoryOf(error: unknown): string {
  const { type, code, message } = typeof error === 'object' ? (error as Record<string, unknown>) : { message: error };
  return String(type || code || /^[^:\n]{0,120}/.exec(String(message ?? '').trim())?.[0] || 'unknown');
}

function parseRecord(text: string, file: string, line: number): RequestRecord {
  try {
    return recordSchema.parse(parseJson(text.trim()));
  } catch {
    throw new Problem('unreadable-file', 'Truncated, or not a request record of AIPerf. Rerun the job.', {
      file,
      line,
    });
  }
}

/** Reads AIPerf's `profile_export.jsonl` line by line, since an hour's replay can be very large. */
export async function readReplay(file: string): Promise<Replay> {
  const all: RequestRecord[] = [];
  const handle = await open(file);
  try {
    let line = 0;
    for await (const text of handle.readLines()) {
      line++;
      if (text.trim() !== '') all.push(parseRecord(text, file, line));
    }
  } finally {
    await handle.close();
  }
  const measured = all.filter(({ metadata }) => (metadata.benchmark_phase ?? 'profiling') === 'profiling');
  const records = measured.filter(({ error }) => !error);
  const errors = all.flatMap(({ error }) => (error ? [categoryOf(error)] : []));
  const sizesFile = join(file, '../sizes.json');
  return {
    records,
    sizes: existsSync(sizesFile) ? readJson(sizesFile, sizesSchema, "a replay's sizes") : {},
    requests: countRequests(measured.length, records.length, records.filter(isCutShort).length),
    accounting: {
      records_total: all.length,
      records_profiled: records.length,
      records_dropped_total: all.length - records.length,
      records_warmup_dropped: all.length - measured.length,
      records_error_dropped: errors.length,
      error_categories: mapValues(Object.fromEntries(groupBy(errors, String)), ({ length }) => length),
    },
  };
}
