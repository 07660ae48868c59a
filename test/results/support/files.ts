/** Made-up result files in the shapes that the clients write. None of their figures is a measurement. */

export const start = 1_800_000_000;

/** A point of a server whose time per token grows with the load. `speed` scales the whole server. */
export function rawResult(
  conc: number,
  {
    speed = 1,
    lengths = { isl: 8192, osl: 1024 },
    ...overrides
  }: Record<string, unknown> & { speed?: number; lengths?: { isl: number; osl: number } } = {},
) {
  const [input, output] = [lengths.isl, lengths.osl].map((length) => conc * Math.round((length * 10_000) / 1024));
  const tpot = (10 + conc / 8) / speed;
  const ttft = (300 + conc * 12) / speed;
  const latency = ttft + tpot * 1000;
  const duration = latency / 100;
  return {
    model_id: 'served-name',
    max_concurrency: conc,
    num_prompts: conc * 10,
    completed: conc * 10,
    duration,
    benchmark_start_time_unix: start,
    benchmark_end_time_unix: start + duration,
    total_input_tokens: input,
    total_output_tokens: output,
    output_throughput: output / duration,
    total_token_throughput: (input + output) / duration,
    median_ttft_ms: ttft,
    p90_ttft_ms: ttft * 2,
    median_tpot_ms: tpot,
    median_e2el_ms: latency,
    ...overrides,
  };
}

export function lmEvalResult(strict: unknown, flexible: unknown = strict, overrides: object = {}) {
  return {
    lm_eval_version: '0.4.13',
    results: {
      gsm8k: {
        alias: 'gsm8k',
        'exact_match,strict-match': strict,
        'exact_match_stderr,strict-match': 0.006,
        'exact_match,flexible-extract': flexible,
        'exact_match_stderr,flexible-extract': 0.006,
      },
    },
    'n-samples': { gsm8k: { original: 1319, effective: 1319 } },
    ...overrides,
  };
}

/** What InferenceX's BFCL adapter writes: the suite and each category as a task, with `acc` as the metric. */
export function bfclResult(overrides: object = {}) {
  const tasks = Object.entries({ bfcl_smoke: [0.75, 4], bfcl_simple_python: [1, 1], bfcl_parallel: [0, 1] });
  const each = (value: (score: number, samples: number) => object) =>
    Object.fromEntries(tasks.map(([task, [score, samples]]) => [task, value(score, samples)]));
  return {
    result_format: 'inferencex-eval-v1',
    results: each((score) => ({ 'acc,none': score, 'acc_stderr,none': 0 })),
    configs: each(() => ({ metric_list: [{ metric: 'acc' }], filter_list: [{ name: 'none' }] })),
    'n-samples': each((_, effective) => ({ original: effective, effective })),
    ...overrides,
  };
}

/** Request `index` starts that many seconds in and takes 2 s, of which the first token takes `index + 1` tenths. */
export function replayRecord(index: number, { phase = 'profiling', error }: { phase?: string; error?: object } = {}) {
  const values = {
    time_to_first_token: 100 * (index + 1),
    request_latency: 2000,
    inter_token_latency: 10 * (index + 1),
    input_sequence_length: 1000,
    output_sequence_length: 100,
  };
  return {
    metadata: {
      benchmark_phase: phase,
      request_start_ns: (start + index) * 1e9,
      request_end_ns: (start + index + 2) * 1e9,
    },
    metrics: error ? {} : Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
    error,
  };
}

export const jsonLines = (values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

export function replay(succeeded: number, failed = 0) {
  const error = { code: 500, type: 'Internal Server Error', message: 'no' };
  const records = Array.from({ length: succeeded + failed }, (_, index) =>
    replayRecord(index, index < succeeded ? {} : { error }),
  );
  return jsonLines(records);
}

interface PowerOptions {
  producer?: string;
  manifest?: object;
  /** Seconds after `start`. */
  times?: number[];
  /** Undefined leaves the row out. */
  watts?: (role: string, gpu: number, time: number) => number | string | undefined;
}

/** A power folder with one host for each role, which is also its name. */
export function powerFiles(gpusByRole: Record<string, number>, options: PowerOptions = {}) {
  const { producer = 'benchsmith.smi-sampler', watts = (role) => (role === 'decode' ? 700 : 500) } = options;
  const times = options.times ?? Array.from({ length: 400 }, (_, index) => index * 2 - 1);
  const devices = Object.entries(gpusByRole).flatMap(([role, gpus]) =>
    Array.from({ length: gpus }, (_, gpu) => ({
      hostname: role,
      gpu_index: gpu,
      assignments: [{ worker_role: role }],
    })),
  );
  const rows = times.flatMap((time) =>
    devices.flatMap(({ hostname, gpu_index }) => {
      const value = watts(hostname, gpu_index, time);
      return value === undefined ? [] : [`1,${start + time},0,${hostname},${gpu_index},uuid,${value},,\n`];
    }),
  );
  const header =
    'schema_version,timestamp_unix,scrape_seq,hostname,gpu_index,gpu_uuid,power_w,gpu_util_pct,sm_active\n';
  return {
    'logs/power/manifest.json': { schema_version: 1, producer, expected_devices: devices, ...options.manifest },
    'logs/power/samples.csv': header + rows.join(''),
  };
}
