import type { Labels } from '../../dsl/inferencex/labels.js';
import type { Fields } from '../label-fields.js';
import { integrate, type Reason } from './integrate.js';
import type { Telemetry } from './telemetry.js';

/** What a client did while it measured, with times in Unix seconds. A foreign client may not record all of it. */
export interface Work {
  readonly start?: number;
  readonly end?: number;
  readonly duration?: number;
  readonly requests?: number;
  readonly inputTokens?: number;
  readonly outputTokens?: number;
}

/** One point's power. It is valid when there are no `reasons`, and only then has `metrics`. */
export interface Energy {
  readonly producer?: string;
  readonly reasons: readonly Reason[];
  readonly metrics: Readonly<Record<string, number>>;
}

function workFault({ start, end, duration, requests, inputTokens, outputTokens }: Work): Reason | undefined {
  if (!start || !end || !duration || end <= start) {
    return { code: 'invalid_benchmark_window', detail: 'the result does not say when it started and ended' };
  }
  if (Math.abs(end - start - duration) > Math.max(0.5, duration / 100)) {
    return { code: 'benchmark_duration_mismatch', detail: "the result's start and end do not match its duration" };
  }
  if (!requests || !inputTokens || !outputTokens) {
    return { code: 'invalid_output_token_count', detail: 'the result counts no requests or no tokens' };
  }
  return undefined;
}

function countFault({ devices }: Telemetry, { gpus, decode }: Labels): Reason | undefined {
  const decoding = devices.filter(({ role }) => role === 'decode').length;
  if (devices.length === gpus && decoding === decode.gpus) return undefined;
  const detail = `${devices.length} GPUs were sampled (${decoding} decode), of ${gpus} (${decode.gpus} decode)`;
  return { code: 'expected_gpu_count_mismatch', detail };
}

/** Integrates every GPU over the measured window, into InferenceX's power fields. */
export function energyOf(telemetry: Telemetry, work: Work, labels: Labels): Energy {
  const { producer, devices, faults } = telemetry;
  const fault = faults[0] ?? workFault(work) ?? countFault(telemetry, labels);
  if (fault) return { producer, reasons: [fault], metrics: {} };

  const { start, end, requests, inputTokens, outputTokens } = work as Required<Work>;
  const joules = { prefill: 0, decode: 0, agg: 0 };
  const reasons: Reason[] = [];
  for (const { name, role, samples } of devices) {
    const result = integrate(samples, start, end);
    if (typeof result === 'number') joules[role] += result;
    else reasons.push({ code: result.code, detail: `${name} ${result.detail}` });
  }
  if (reasons.length > 0) return { producer, reasons, metrics: {} };

  const [total, seconds] = [joules.prefill + joules.decode + joules.agg, end - start];
  const metrics = {
    avg_power_w: total / seconds / labels.gpus,
    avg_total_gpu_power_w: total / seconds,
    total_gpu_energy_j: total,
    joules_per_successful_query: total / requests,
    joules_per_input_token: total / inputTokens,
    joules_per_output_token: total / outputTokens,
    joules_per_total_token: total / (inputTokens + outputTokens),
    ...(labels.decode.gpus > 0 && {
      prefill_gpu_energy_j: joules.prefill,
      prefill_avg_power_w: joules.prefill / seconds / labels.prefill.gpus,
      prefill_joules_per_input_token: joules.prefill / inputTokens,
      decode_gpu_energy_j: joules.decode,
      decode_avg_power_w: joules.decode / seconds / labels.decode.gpus,
      decode_joules_per_output_token: joules.decode / outputTokens,
    }),
  };
  const rounded = Object.entries(metrics).map(([name, value]) => [name, +value.toFixed(/_[wj]$/.test(name) ? 3 : 6)]);
  return { producer, reasons, metrics: Object.fromEntries(rounded) };
}

/** The power fields of an aggregated result. With no `energy`, power was not sampled. */
export function powerFields(energy: Energy | undefined): Fields {
  const codes = [...new Set(energy?.reasons.map(({ code }) => code))];
  return {
    power_metric_schema_version: 2,
    power_valid: energy && codes.length === 0 ? 1 : 0,
    power_invalid_reasons: codes.length > 0 ? codes : undefined,
    ...energy?.metrics,
  };
}

/** Why the power is not valid, or undefined. */
export function powerFailure({ reasons: [first, ...rest] }: Energy): string | undefined {
  return first && `Power is not valid: ${first.detail}${rest.length > 0 ? `, and ${rest.length} more GPUs fail` : ''}.`;
}
