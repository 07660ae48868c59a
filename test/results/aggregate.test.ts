import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { aggregateRawFile } from '../../results/aggregate-file.js';
import { causeOf } from '../../results/read.js';
import { referenceData } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { rawResult, start } from './support/files.js';

const golden = referenceData('inferencex/golden/results');
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

const env = {
  ...{ RUNNER_TYPE: 'h200', FRAMEWORK: 'vllm', PRECISION: 'fp8', SPEC_DECODING: 'none', MODEL_PREFIX: 'dsr1' },
  ...{ IMAGE: 'vllm:v1', DISAGG: 'false', ISL: '8192', OSL: '1024', TP: '2', EP_SIZE: '1', DP_ATTENTION: 'false' },
};

function aggregate(raw: string | Uint8Array | object, variables: object = {}, files = {}) {
  const content = typeof raw === 'string' || raw instanceof Uint8Array ? raw : JSON.stringify(raw);
  return aggregateRawFile(join(sandbox({ 'raw.json': content, ...files }), 'raw.json'), { ...env, ...variables });
}

function inZone(zone: string) {
  vi.stubEnv('TZ', zone);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test.skipIf(!golden)("reproduces InferenceX's five aggregates, power included", async () => {
  inZone('UTC');
  const cases = readdirSync(golden!);
  expect(cases).toHaveLength(5);
  for (const name of cases) {
    const { fields, failure } = await aggregateRawFile(
      join(golden!, name, 'raw.json'),
      readJson(golden!, name, 'env.json'),
    );
    expect(JSON.parse(JSON.stringify(fields)), name).toEqual(readJson(golden!, name, 'agg.json'));
    expect(failure).toBeUndefined();
  }
});

test('divides by the GPUs of the role that did the work', async () => {
  const role = (name: string, gpus: number) =>
    Object.entries({ GPUS: gpus, NUM_WORKERS: 1, TP: gpus, EP: 1, DP_ATTN: false }).map(([key, value]) => [
      `${name}_${key}`,
      `${value}`,
    ]);
  const variables = {
    IS_MULTINODE: 'true',
    DISAGG: 'true',
    ...Object.fromEntries([...role('PREFILL', 4), ...role('DECODE', 16)]),
  };
  const { fields } = await aggregate(rawResult(8, { total_token_throughput: 1000, output_throughput: 160 }), variables);
  expect(fields).toMatchObject({ tput_per_gpu: 50, output_tput_per_gpu: 10, input_tput_per_gpu: 210, power_valid: 0 });
});

test('gives a TPOT of zero no interactivity, and ignores keys that only look like latencies', async () => {
  const { fields } = await aggregate(rawResult(8, { std_tpot_ms: 0, median_tpot_ms: 20, params: {}, tpots: [1] }));
  expect(fields).toMatchObject({ std_tpot: 0, median_tpot: 0.02, median_intvty: 50 });
  expect(Object.keys(fields).filter((key) => /std_intvty|params|tpots/.test(key))).toEqual([]);
});

test('reads a result as Windows saves it', async () => {
  const text = JSON.stringify(rawResult(8), null, 2).replaceAll('\n', '\r\n');
  const clean = await aggregate(rawResult(8));
  expect(await aggregate(`\uFEFF${text}`)).toEqual(clean);
  expect(await aggregate(Buffer.from(`\uFEFF${text}`, 'utf16le'))).toEqual(clean);
});

test.each([
  ['empty', '\n', /raw\.json: The file is empty/],
  ['truncated', JSON.stringify(rawResult(8)).slice(0, 80), /raw\.json: Truncated, or not JSON/],
  ['foreign', { name: 'a package' }, /raw\.json: Not a benchmark result: model_id/],
  ['a list', [1], /raw\.json: Not a benchmark result: .*expected object/],
  ['NaN', JSON.stringify(rawResult(8, { mean_ttft_ms: 7 })).replace(':7}', ':NaN}'), /mean_ttft_ms: must be a finite/],
  [
    'infinite',
    JSON.stringify(rawResult(8, { output_throughput: 7 })).replace(':7,', ':Infinity,'),
    /output_throughput: must be a finite/,
  ],
])('names the file and the cause when it is %s', async (_, content, message) => {
  expect(await aggregate(content).catch(causeOf)).toMatch(message);
});

test.each([
  [{ TP: undefined, ISL: undefined, IMAGE: undefined }, 'not set: IMAGE, ISL, TP.'],
  [{ TP: '0' }, 'TP must be a whole number of at least 1 (got "0")'],
  [{ PP_SIZE: '1.5' }, 'PP_SIZE must be a whole number'],
  [{ DISAGG: 'true' }, 'only with IS_MULTINODE=true'],
  [{ ROUTER_METADATA: 'dynamo' }, 'ROUTER_METADATA must be JSON'],
])('refuses the variables %j', async (variables, message) => {
  await expect(aggregate(rawResult(8), variables)).rejects.toThrow(message);
});

describe('power from a CSV of nvidia-smi or amd-smi', () => {
  const raw = rawResult(1, { duration: 2, benchmark_end_time_unix: start + 2, total_output_tokens: 100 });
  const rows = (row: (time: number, gpu: number) => string) =>
    [-1, 0, 1, 2, 3].flatMap((second) => [0, 1].map((gpu) => row(start + second, gpu))).join('\r\n');
  const tokyo = (time: number) =>
    new Date((time + 9 * 3600) * 1000).toISOString().replaceAll('-', '/').replace('T', ' ').slice(0, -1);
  const withCsv = (csv: string, variables = {}) => aggregate(raw, variables, { 'gpu_metrics.csv': csv });

  test.each([
    [
      'nvidia-smi, in local time',
      `timestamp, index, power.limit [W], power.draw [W]\n${rows((t, gpu) => `${tokyo(t)}, ${gpu}, 700 W, 250.00 W`)}`,
    ],
    [
      'amd-smi',
      `'CTRL' + 'C' to stop watching output:\ntimestamp,gpu,socket_power\n${rows((t, gpu) => `${t},${gpu},250`)}`,
    ],
    [
      'a spreadsheet',
      `\uFEFF"GPU","Time","Power"\r\n,,\r\n${rows((t, gpu) => `"${gpu}","${new Date(t * 1000).toISOString()}","250"`)}\r\n\r\n`,
    ],
    ['semicolons and mixed line ends', `time;gpu;power, W\n${rows((t, gpu) => `${t};${gpu};250`)}\n`],
    ['tabs', `time\t gpu\t power\n${rows((t, gpu) => `${t}\t ${gpu}\t 250 W`)}`],
  ])('reads %s', async (_, csv) => {
    inZone('Asia/Tokyo');
    expect((await withCsv(csv)).fields).toMatchObject({
      power_valid: 1,
      avg_power_w: 250,
      joules_per_output_token: 10,
    });
  });

  test.each([
    ['expected_gpu_count_mismatch', `time,gpu,power\n${rows((t) => `${t},0,250`)}`],
    ['invalid_power_sample', `time,gpu,power\n${rows((t, gpu) => `${t},${gpu},${t === start + 1 ? '[N/A]' : 250}`)}`],
    ['telemetry_file_unreadable', 'a,b\n1,2\n'],
  ])('gives %s, which fails only where power is required', async (code, csv) => {
    const { fields, failure, warning } = await withCsv(csv);
    expect(fields).toMatchObject({ power_valid: 0, power_invalid_reasons: [code] });
    expect(fields).not.toHaveProperty('avg_power_w');
    expect([failure, warning]).toEqual([undefined, expect.stringContaining('Power is not valid')]);
    expect((await withCsv(csv, { REQUIRE_POWER: '1' })).failure).toContain('Power is not valid');
  });

  test('required power fails without samples', async () => {
    expect((await aggregate(raw, { REQUIRE_POWER: '1' })).failure).toContain('no samples were found');
  });
});
