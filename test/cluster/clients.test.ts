import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, tp1 } from 'benchsmith';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { runtime } from '../templates/job/python.js';
import { project } from './support/project.js';
import { writeTinyModel } from './support/tiny-model.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });
const jsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
/** As a Windows editor saves it. */
const saved = (lines: string[]) => `\uFEFF${lines.join('\r\n')}\r\n`;
/** The tiny tokenizer has a token for each byte, one for a pair of control bytes, and one that ends a text. */
const tinyTokens = (text: string) => Buffer.byteLength(text.replaceAll('\x01\x02', '.').replaceAll('</s>', '.'));

test('real AIPerf replays a multi-turn trace against real llama.cpp', async () => {
  const turns = ['fix-test', 'add-flag', 'rename'].flatMap((session_id) =>
    [120, 40, 60].map((input_length, turn) => ({
      session_id,
      input_length,
      output_length: 12,
      ...(turn > 0 && { delay: 20 }),
    })),
  );
  const replay = cluster('local')
    .agg(tp1)
    .agentic({ traces: { file: './traces.jsonl' }, durationSeconds: 4, warmupsPerLane: 1 })
    .conc(2);
  const site = await project(slurm, [replay], { 'traces.jsonl': saved(turns.map((turn) => JSON.stringify(turn))) });
  const job = await (await site.submit()).wait();
  expect(job.state, job.output).toBe('COMPLETED');

  const records = jsonLines(job.read('logs/agentic/conc_2/aiperf_artifacts/profile_export.jsonl'));
  const sent = records.filter(({ metadata }) => metadata.benchmark_phase === 'profiling');
  // A real server may drop a few requests. They must be counted, and left out of the metrics.
  const measured = sent.filter(({ error }) => !error);
  expect(sent.length).toBeLessThan(records.length);
  expect(job.json('logs/agentic/conc_2/agentic_concurrency_2.json')).toMatchObject({
    num_requests_total: sent.length,
    num_requests_successful: measured.length,
  });
  expect(new Set(measured.map(({ metrics }) => metrics.output_sequence_length.value))).toEqual(new Set([12]));
  expect(Object.keys(job.json('logs/agentic/conc_2/aiperf_artifacts/sizes.json'))).toEqual([
    'text_bytes',
    'least_prompt_tokens',
    'most_prompt_tokens',
  ]);
  // Each turn carries the ones before it.
  const prompt = (turn: number) =>
    measured.find(({ metadata }) => metadata.turn_index === turn).metrics.input_sequence_length.value;
  expect(prompt(1)).toBeGreaterThan(prompt(0) + 40);
  expect(prompt(2)).toBeGreaterThan(prompt(1) + 60);

  const collected = await site.benchsmith(['collect', job.folder, '--out', 'collected']);
  expect(collected.exitCode, collected.stderr).toBe(0);
  const [file] = globSync('collected/**/*.json', { cwd: site.folder, absolute: true });
  expect(JSON.parse(readFileSync(file!, 'utf8'))).toMatchObject({
    scenario_type: 'agentic-coding',
    num_requests_successful: measured.length,
    request_metrics: { tokens: { output_actual: { mean: 12 } } },
  });
});

test('real AIPerf replays a trace of shared blocks, whose prompts it builds offline in a pool', async () => {
  const requests = Array.from({ length: 12 }, (_, index) =>
    JSON.stringify({ input_length: 600, output_length: 4, hash_ids: [0, index + 1] }),
  );
  const replay = cluster('local')
    .agg(tp1)
    .agentic({ traces: { file: './traces.jsonl' }, durationSeconds: 2, warmupsPerLane: 0 })
    .conc(2);
  const site = await project(slurm, [replay], { 'traces.jsonl': requests.join('\n') });
  const job = await (await site.submit()).wait();
  expect(job.state, job.output).toBe('COMPLETED');
});

test.each([
  ['a fixed-sequence point', (base) => base.fixedSeq(100, 50)],
  ['a replay', (base) => base.agentic({ traces: { file: './traces.jsonl' }, durationSeconds: 2, warmupsPerLane: 0 })],
])('%s fails when the server aborts requests that real AIPerf counts as successes', async (_, workload) => {
  const traces = JSON.stringify({ session_id: 'a', input_length: 100, output_length: 50 });
  const site = await project(slurm, [workload(cluster('local').agg(tp1)).conc(2)], { 'traces.jsonl': traces });
  const job = await (await site.submit(undefined, { standIns: ['engine'], behaviour: [{ abortEvery: 2 }] })).wait();
  expect(job.state, job.output).toBe('FAILED');
  expect(job.output).toMatch(/\d+ ended early: the server aborted them/);

  const collected = await site.benchsmith(['collect', job.folder]);
  expect(collected.exitCode).toBe(1);
  expect(collected.stdout + collected.stderr).toMatch(/requests failed, .* \d+ ended early/);
});

test.each([
  [
    'prompts',
    (base) => base.agentic({ traces: { file: './traces.jsonl' }, durationSeconds: 2, warmupsPerLane: 0 }),
    { promptTokenFactor: 100 },
    /prompt tokens in only \d+ bytes/,
  ],
  ['answers', (base) => base.fixedSeq(100, 200), { streamedTokens: 2 }, /output tokens in only 40 bytes/],
])('a server that overcounts its %s fails under real AIPerf', async (_, workload, fault, cause) => {
  const traces = JSON.stringify({ session_id: 'a', input_length: 100, output_length: 50 });
  const site = await project(slurm, [workload(cluster('local').agg(tp1)).conc(2)], { 'traces.jsonl': traces });
  const job = await (await site.submit(undefined, { standIns: ['engine'], behaviour: [fault] })).wait();
  expect([job.state, job.output]).toEqual(['FAILED', expect.stringMatching(cause)]);
  expect(await site.benchsmith(['collect', job.folder])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(cause),
  });
});

test('real lm-eval runs GPQA from a local snapshot', async () => {
  const suite = 'gpqa_diamond_cot_n_shot';
  const files = {
    'gpqa/README.md': '---\nconfigs:\n- config_name: gpqa_diamond\n  data_files: gpqa_diamond.csv\n---\n',
    'gpqa/gpqa_diamond.csv': saved([
      'Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3',
      ...[1, 2, 3].map((n) => `Made-up question: what is twice ${n}?,${2 * n} exactly,none,all,some`),
    ]),
  };
  const scored = cluster('local', { paths: { datasets: { [suite]: './gpqa' } } })
    .agg(tp1)
    .fixedSeq(128, 128)
    .conc(2)
    .eval(suite, { limit: 2, threshold: 'ungated', context: 1024 });
  const site = await project(slurm, [scored], files);
  const job = await (await site.submit(site.allocations.at(-1)!.name)).wait();
  expect(job.state, job.output).toBe('COMPLETED');
  expect(job.json('logs/eval_results/results*.json')['n-samples'][suite]).toEqual({ original: 3, effective: 2 });
  expect(job.read('logs/eval_results/samples*.jsonl')).toContain('what is twice 1?');
  expect(job.json('logs/eval_results/meta_env.json')).toMatchObject({ eval_suite: suite, eval_task_source: 'lm-eval' });
});

test("AIPerf's prompts have the lengths that InferenceX's client draws, and one chat template", async () => {
  const cwd = sandbox();
  await writeTinyModel(cwd);
  const draw = async (ISL: string, USE_CHAT_TEMPLATE: string) => {
    const env = { ISL, OSL: '1024', RANDOM_RANGE_RATIO: '0.8', RANDOM_SEED: '0', USE_CHAT_TEMPLATE };
    const tokenizer = { TOKENIZER: '.cache/tiny/tokenizer', TRUST_REMOTE_CODE: 'false' };
    await execa('python3', ['-B', join(runtime, 'client/prompts.py'), ISL, '40', '0'], {
      cwd,
      env: { ...env, ...tokenizer },
    });
    const requests = jsonLines(readFileSync(join(cwd, ISL), 'utf8'));
    return requests.map(({ text, output_length }) => ({ text, input: tinyTokens(text), output: output_length }));
  };
  const [plain, templated] = await Promise.all([draw('8192', 'false'), draw('200', 'true')]);
  expect(plain.slice(0, 4).map(({ input }) => input)).toEqual([7237, 7112, 7769, 7388]);
  expect(plain.slice(0, 4).map(({ output }) => output)).toEqual([1012, 828, 1004, 946]);
  for (const { text, input } of templated) {
    expect(text.match(/user: |assistant:/g)).toEqual(['user: ', 'assistant:']);
    expect(input).toBeGreaterThanOrEqual(160);
    expect(input).toBeLessThanOrEqual(200);
  }
});
