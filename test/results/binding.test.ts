import { createHash } from 'node:crypto';
import { cpSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cluster, tp8 } from '../../dsl/index.js';
import { collect, failuresIn } from '../../results/collect.js';
import { repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { hasPython, python, runtime } from '../templates/job/python.js';
import { lmEvalResult, rawResult, replay, start } from './support/files.js';
import { only, pointFile, replayFile, single, srtctlRun, write, writeRun } from './support/runs.js';

const causes = async (folder: string) => failuresIn(await collect([folder])).map(({ cause }) => cause);
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const sweep = only(single.conc([4]));
const staged = cluster('h200', { paths: { models: { 'deepseek-ai/DeepSeek-R1-0528': '/weights/r1_copy' } } })
  .model('dsr1-fp8')
  .engine('sglang')
  .image('sglang:v1')
  .agg(tp8)
  .fixedSeq(8192, 1024);

describe('in a folder of the first release', () => {
  const file = 'logs/sa-bench_isl_128_osl_128/results_concurrency_2_gpus_1_ctx_1_gen_0.json';
  function copied(name: string) {
    const folder = sandbox();
    cpSync(join(repository, 'test/formats/fixtures/v1/runs', name), folder, { recursive: true });
    return folder;
  }
  const shifted = (seconds: number) => (raw) => ({
    benchmark_start_time_unix: raw.benchmark_start_time_unix + seconds,
    benchmark_end_time_unix: raw.benchmark_end_time_unix + seconds,
  });

  test.each<[string, (raw) => object, string?]>([
    ['another model', () => ({ model_id: 'org/other' }), 'org/other'],
    ['a model whose name is part of ours', () => ({ model_id: 'tiny-r' }), 'tiny-r'],
    ['other lengths', () => ({ total_input_tokens: 20 * 8192 }), 'Prompts averaged 8192'],
    ['an earlier time', shifted(-3600), 'was not running'],
    ['a later time', shifted(3600), 'was not running'],
    ['a clock that is behind', shifted(-120)],
    ['a clock that is ahead', shifted(120)],
    ['a blotted name', () => ({ model_id: '***********' })],
    ["the weights' mount for a name", () => ({ model_id: '/model/' })],
    ["the weights' revision for a name", () => ({ model_id: 'a1'.repeat(20) })],
  ])('a result with %s', async (_, change, cause) => {
    const folder = copied('1-local-tiny');
    const raw = JSON.parse(read(folder, file));
    write(folder, { [file]: { ...raw, ...change(raw) } });
    expect(await causes(folder)).toEqual(cause ? [expect.stringContaining(cause)] : []);
  });

  test.each([
    ['1-local-tiny', file, file.replace('gpus_1_ctx_1_gen_0', 'gpus_4_ctx_2_gen_2')],
    [
      '2-local-tiny-gsm8k',
      'logs/eval_results/results_2026-12-25T11-10-49.073583.json',
      'logs/eval_results/results_2024.json',
    ],
  ])('a result of %s under another name fails', async (name, from, to) => {
    const folder = copied(name);
    renameSync(join(folder, from), join(folder, to));
    expect(await causes(folder)).toEqual([expect.stringContaining(`recorded ${from}`)]);
  });

  test.each([
    ['its served name', single.flags({ 'served-model-name': 'My Model' }), 'My Model'],
    ['its staged weights', staged, '/weights/r1_copy'],
    ['the folder of those weights', staged, 'r1_copy'],
  ])('a server may go by %s', async (_, benchmark, model_id) => {
    const file = pointFile(sweep, 4);
    const outcome = { stage: 'fixedSeq', conc: 4, status: 'passed', file: file.slice('logs/'.length) };
    const [allocation, files] = [only(benchmark.conc([4])), { [file]: rawResult(4, { model_id }) }];
    expect(await causes(writeRun(sandbox(), allocation, { files, status: { points: [outcome] } }))).toEqual([]);
    expect(await causes(srtctlRun(sandbox(), allocation, { ...files, 'logs/outcomes.jsonl': outcome }))).toEqual([]);
  });

  test("a frontend may go by any name that the client's log has", async () => {
    const folder = copied('1-local-tiny');
    write(folder, { [file]: { ...JSON.parse(read(folder, file)), model_id: 'unknown' } });
    expect(await causes(folder)).toEqual([expect.stringContaining('for the model unknown')]);
    write(folder, { 'logs/fixed-sequence.out': 'Concurrency 2: 20 prompts of 128/128 tokens to unknown\n' });
    expect(await causes(folder)).toEqual([]);
  });

  test('a replay from another time fails', async () => {
    const points = [{ stage: 'agentic', conc: 4, status: 'passed', file: 'agentic/conc_4/agentic_concurrency_4.json' }];
    const ranAt = (startedAt: number) =>
      causes(writeRun(sandbox(), only(single.agentic().conc([4])), { status: { points, startedAt } }));
    expect([await ranAt(start), await ranAt(start + 3600)]).toEqual([[], [expect.stringContaining('was not running')]]);
  });

  test("srtctl's time allows for its zone", async () => {
    const outcome = { stage: 'fixedSeq', conc: 4, status: 'passed', file: pointFile(sweep, 4).slice('logs/'.length) };
    const submitted = (generated_at: string) =>
      causes(srtctlRun(sandbox(), sweep, { 'logs/outcomes.jsonl': outcome, '7.json': { generated_at } }));
    expect(await submitted('2027-01-15 22:00:00')).toEqual([]);
    expect(await submitted('2027-01-17 08:00:00')).toEqual([expect.stringContaining('was not running')]);
  });
});

describe.runIf(hasPython).each([
  ['fixedSeq', '', sweep, pointFile(sweep, 4), JSON.stringify(rawResult(4, { speed: 2 }))],
  ['agentic', '', only(single.agentic().conc([4])), replayFile(4), replay(12)],
  [
    'eval',
    'gsm8k',
    only(single.conc([4]).eval('gsm8k'), 1),
    'logs/eval_results/results_1.json',
    JSON.stringify(lmEvalResult(0.99)),
  ],
])('a result of %s that the job hashed', (stage, suite, allocation, file, other) => {
  const secret = 'a-made-up-secret';
  const named = stage === 'agentic' ? 'logs/agentic/conc_4/agentic_concurrency_4.json' : file;

  /** Records the point as the client does, and ends as a job does. */
  async function finished(secrets = '') {
    const cwd = writeRun(sandbox(), allocation, { status: { phases: [{ name: 'run', startedAt: start }] } });
    write(cwd, { [named]: '{}', [file]: `${read(cwd, file).trimEnd().replace('{', `{"note":"${secret}",`)}\n` });
    const env = { PYTHONPATH: runtime, BENCHSMITH_SECRETS: secrets, MY_TOKEN: secret };
    for (const args of [
      [join(runtime, 'client/outcome.py'), 'logs', stage, suite, '4', 'passed', '', named, 'no-scratch'],
      ['-m', 'job.redact'],
      ['-m', 'job.record', 'end', 'passed'],
    ]) {
      expect(await python(args, { cwd, env })).toMatchObject({ exitCode: 0 });
    }
    return cwd;
  }

  test('passes with other line ends, and fails once replaced by one much like it', async () => {
    const folder = await finished();
    const sha256 = createHash('sha256').update(read(folder, file)).digest('hex');
    expect(JSON.parse(read(folder, 'status.json')).points).toMatchObject([{ sha256 }]);
    expect(await causes(write(folder, { [file]: read(folder, file).replaceAll('\n', '\r\n') }))).toEqual([]);
    expect(await causes(write(folder, { [file]: other }))).toEqual([expect.stringContaining('SHA-256')]);
  });

  test('passes with a secret blotted from it, and stays bound', async () => {
    const folder = await finished('MY_TOKEN');
    expect(await causes(folder)).toEqual([]);
    expect(await causes(write(folder, { [file]: other }))).toEqual([expect.stringContaining('SHA-256')]);
  });
});
