import { sum } from '../../dsl/data.js';
import type { Fields } from '../label-fields.js';
import type { Work } from '../power/energy.js';
import type { RequestRecord } from './records.js';
import { summarise, summariseRates, type Summary } from './statistics.js';

type Records = readonly RequestRecord[];
type Metric = keyof RequestRecord['metrics'];

const valuesOf = (records: Records, name: Metric): number[] => records.flatMap(({ metrics }) => metrics[name] ?? []);

function secondsOf(records: Records, name: Metric): number[] {
  return valuesOf(records, name).flatMap((ms) => (ms > 0 ? ms / 1000 : []));
}

/** In Unix seconds, ascending. */
function timesOf(records: Records, name: 'request_start_ns' | 'request_end_ns'): number[] {
  return records.flatMap(({ metadata }) => (metadata[name] ? metadata[name] / 1e9 : [])).sort((a, b) => a - b);
}

/** From the first request's start to the last one's end. The duration is NaN where the records have no times. */
export function replayWork(records: Records): Required<Work> {
  const start = timesOf(records, 'request_start_ns')[0] ?? NaN;
  const end = timesOf(records, 'request_end_ns').at(-1) ?? NaN;
  return {
    start,
    end,
    duration: end - start,
    requests: records.length,
    inputTokens: sum(valuesOf(records, 'input_sequence_length')),
    outputTokens: sum(valuesOf(records, 'output_sequence_length')),
  };
}

function latencyOf(records: Records, percentiles?: number[]): Record<string, Summary> {
  const itl = secondsOf(records, 'inter_token_latency');
  const fullItl = secondsOf(records, 'full_response_inter_token_latency');
  const endToEnd = records.flatMap(({ metrics: { request_latency: ms = 0, output_sequence_length: tokens = 0 } }) =>
    ms > 0 && tokens > 0 ? ms / 1000 / tokens : [],
  );
  return {
    ttft: summarise(secondsOf(records, 'time_to_first_token'), percentiles),
    e2el: summarise(secondsOf(records, 'request_latency'), percentiles),
    itl: summarise(itl, percentiles),
    tpot: summarise(itl, percentiles),
    intvty: summariseRates(itl, percentiles),
    e2e_norm_intvty: summariseRates(endToEnd, percentiles),
    full_response_itl: summarise(fullItl, percentiles),
    full_response_intvty: summariseRates(fullItl, percentiles),
  };
}

/** The latencies as a fixed-sequence result names them, with the p99 that InferenceX's result of a replay lacks. */
export function latencyFields(records: Records): Fields {
  const fields = Object.entries(latencyOf(records, [50, 75, 90, 95, 99])).flatMap(([name, summary]) =>
    Object.entries(summary).map(([statistic, value]) => [`${statistic.replace('p50', 'median')}_${name}`, value]),
  );
  return Object.fromEntries(fields);
}

/** Completions in each whole second after the first one. */
function qpsOf(records: Records): Fields {
  const ends = timesOf(records, 'request_end_ns');
  const [first = 0] = ends;
  const span = (ends.at(-1) ?? 0) - first;
  if (span <= 0) return {};
  const counts = new Array<number>(Math.floor(span)).fill(0);
  for (const second of ends.map((end) => Math.floor(end - first))) if (second < counts.length) counts[second]!++;
  const summary = counts.length > 0 ? summarise(counts) : { mean: ends.length / span };
  return { window_seconds: 1, samples: counts.length, ...summary };
}

/** InferenceX's `request_metrics`, less `cache`. Unlike a fixed-sequence result, every rate is over all the GPUs. */
export function requestMetrics(records: Records, gpus: number): Fields {
  const { duration, inputTokens, outputTokens } = replayWork(records);
  const [input, output, total] = [
    inputTokens / duration,
    outputTokens / duration,
    (inputTokens + outputTokens) / duration,
  ];
  return {
    qps: qpsOf(records),
    latency: latencyOf(records),
    tokens: {
      input: summarise(valuesOf(records, 'input_sequence_length')),
      output_actual: summarise(valuesOf(records, 'output_sequence_length')),
      // InferenceX looks these up in the corpus, which a run folder does not hold.
      output_expected: {},
    },
    throughput: {
      input: { tokens_per_second: input },
      output: { tokens_per_second: output },
      total: { tokens_per_second: total },
      duration_seconds: duration,
      per_gpu: { total_tput_tps: total / gpus, output_tput_tps: output / gpus, input_tput_tps: input / gpus },
    },
  };
}
