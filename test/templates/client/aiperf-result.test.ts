import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import { hasPython, python, runtime } from '../job/python.js';

function request(id: string, start: number, ttft: number, gaps: number[], tokens: number, phase = 'profiling') {
  const latency = gaps.reduce((sum, gap) => sum + gap, ttft);
  const times = { request_start_ns: start * 1e9, request_end_ns: start * 1e9 + latency * 1e6 };
  const metrics = {
    time_to_first_token: ttft,
    request_latency: latency,
    inter_chunk_latency: gaps,
    usage_completion_tokens: tokens,
  };
  return {
    metadata: { conversation_id: id, benchmark_phase: phase, ...times },
    metrics: Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, { value }])),
  };
}

test.runIf(hasPython)("AIPerf's records become a result by InferenceX's definitions", async () => {
  const records = [
    request('warmup-0', 1, 900, [900], 2, 'warmup'),
    // Speculation puts several tokens in a chunk, which sets ITL apart from TPOT.
    request('10:90', 11, 300, [400, 300], 8),
    request('0:100', 10, 100, [20, 40], 4),
    request('2:80', 10, 200, [], 1),
    { ...request('1:70', 10, 0, [], 0), metrics: {}, error: { message: 'refused' } },
  ];
  const cwd = sandbox({ 'export.jsonl': records.map((each) => `${JSON.stringify(each)}\n`).join('') });
  const env = {
    CLIENT_BACKEND: 'openai',
    TOKENIZER: 't',
    REQUEST_RATE: 'inf',
    PERCENTILE_METRICS: 'ttft,tpot,itl',
    METRIC_PERCENTILES: '90,99.9',
  };
  const args = [join(runtime, 'client/aiperf_result.py'), 'export.jsonl', 'served', '2', '5', 'result.json'];
  expect((await python(args, { cwd, env })).stderr).toContain('Most said: refused');

  const result = JSON.parse(readFileSync(join(cwd, 'result.json'), 'utf8'));
  expect(result).toMatchObject({
    ...{ model_id: 'served', num_prompts: 5, completed: 3, request_rate: 'inf', max_concurrency: 2 },
    ...{ benchmark_start_time_unix: 10, benchmark_end_time_unix: 12, duration: 2 },
    ...{ input_lens: [100, 70, 80, 90], output_lens: [4, 0, 1, 8], total_input_tokens: 270, total_output_tokens: 13 },
    ...{ request_throughput: 1.5, output_throughput: 6.5, total_token_throughput: 141.5 },
    ...{ mean_ttft_ms: 200, p90_ttft_ms: 280, mean_tpot_ms: 60, std_tpot_ms: 40, mean_itl_ms: 190, median_itl_ms: 170 },
    'p99.9_ttft_ms': expect.closeTo(299.8),
  });
  expect(result).not.toHaveProperty('mean_e2el_ms');
});

const tooLong = (tokens: number) => JSON.stringify({ error: { code: 400, message: `${tokens} tokens are too many` } });

test.runIf(hasPython).for([
  [['busy', 'busy', tooLong(2178), tooLong(2300), tooLong(2400)], '2178 tokens are too many.'],
  [['x'.repeat(999)], `${'x'.repeat(200)}...`],
] as const)('a point that lost its requests has their commonest error in its cause: %#', async ([errors, said]) => {
  const cwd = sandbox({
    'export.jsonl': errors.map((message) => JSON.stringify({ error: { message } })).join('\n'),
    'result.json': JSON.stringify({ num_prompts: 10, completed: 1 }),
  });
  const env = { LOAD_GENERATOR: 'aiperf', AIPERF_VERSION: '1', ISL: '9', OSL: '9', RANDOM_RANGE_RATIO: '1' };
  const args = [join(runtime, 'client/finish_point.py'), 'result.json', '1', '0', 'export.jsonl'];
  const { stdout } = await python(args, { cwd, env });
  expect(stdout).toBe(`9 of 10 requests failed, and the limit is 5%. Most said: ${said}`);
});
