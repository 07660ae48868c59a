/** The job judges its results in Python, and `collect` in TypeScript. Both get every case here. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { collect, isSound } from '../../results/collect.js';
import { validateScores } from '../../results/scores/validate.js';
import { hasTool, referenceData, repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import {
  bfclResult,
  jsonLines,
  lmEvalResult,
  powerFiles,
  rawResult,
  replay,
  replayRecord,
  start,
} from './support/files.js';
import { disagg, type Files, only, pointFile, replayFile, single, write, writeRun } from './support/runs.js';

/** One interpreter runs each gate's own command line, since starting one for every case would take seconds. */
const driver = `
import contextlib, io, json, runpy, sys
sys.path.insert(0, "client")
codes = []
for argv in json.load(sys.stdin):
    sys.argv = argv
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            runpy.run_path(argv[0], run_name="__main__")
        codes.append(True)
    except SystemExit as stop:
        codes.append(not stop.code)
print(json.dumps(codes))`;

function jobPasses(commands: string[][]): boolean[] {
  const options = { cwd: join(repository, 'templates/runtime'), input: JSON.stringify(commands) };
  return JSON.parse(execaSync('python3', ['-B', '-c', driver], options).stdout);
}

type Cases = Record<string, [passes: boolean, files: Files]>;

async function expectAgreement(allocation: Allocation, cases: Cases, command: (folder: string) => string[]) {
  const parent = sandbox();
  const folders = Object.values(cases).map(([, files], job) => writeRun(parent, allocation, { job, files }));
  const byCase = (verdicts: boolean[]) =>
    Object.fromEntries(Object.keys(cases).map((name, at) => [name, verdicts[at]]));
  const expected = byCase(Object.values(cases).map(([passes]) => passes));
  expect(byCase(await Promise.all(folders.map(async (folder) => isSound(await collect([folder])))))).toEqual(expected);
  expect(byCase(jobPasses(folders.map(command)))).toEqual(expected);
}

describe.skipIf(!hasTool('python3'))('the job and collect agree', () => {
  test('on fixed-sequence points', async () => {
    const allocation = only(single.conc([10]));
    const file = pointFile(allocation, 10);
    const point = (overrides: Record<string, unknown>) => ({ [file]: rawResult(10, overrides) });
    const cases: Cases = {
      'all completed': [true, point({})],
      'exactly 5% failed': [true, point({ completed: 95 })],
      '6% failed': [false, point({ completed: 94 })],
      '5% failed or cut short': [true, point({ completed: 97, cut_short: 2 })],
      '6% failed or cut short': [false, point({ completed: 97, cut_short: 3 })],
      'none completed': [false, point({ completed: 0 })],
      'none sent': [false, point({ num_prompts: 0, completed: 0 })],
      'more completed than sent': [false, point({ completed: 101 })],
      'no output tokens': [false, point({ total_output_tokens: 0, output_throughput: 0 })],
      'prompts 10% over the length': [true, point({ total_input_tokens: 901_000 })],
      'longer prompts': [false, point({ total_input_tokens: 902_000 })],
      'prompts 10% under the range': [true, point({ total_input_tokens: 590_000 })],
      'shorter prompts': [false, point({ total_input_tokens: 589_000 })],
      'no count of prompts': [false, point({ total_input_tokens: undefined })],
      'answers 10% over the length': [true, point({ total_output_tokens: 112_700 })],
      'longer answers': [false, point({ total_output_tokens: 112_800 })],
      'answers far under the range': [false, point({ total_output_tokens: 60_000 })],
      'long tokens in few chunks': [true, point({ text_bytes: 9_000_000, chunks_received: 100 })],
      'one-byte tokens in few chunks': [true, point({ text_bytes: 100_000, chunks_received: 100 })],
      'tokens that have no text': [true, point({ text_bytes: 200, chunks_received: 100_000 })],
      'more tokens than the streams held': [false, point({ text_bytes: 200, chunks_received: 400 })],
      'no counts': [false, point({ completed: undefined })],
      'no token count': [false, point({ total_output_tokens: undefined })],
      'no throughput': [false, point({ total_token_throughput: undefined })],
      'a total throughput of 0': [false, point({ total_token_throughput: 0 })],
      'an output throughput of 0': [false, point({ output_throughput: 0 })],
      'a negative latency': [false, point({ median_tpot_ms: -1 })],
      'failed by the client': [false, point({ benchmark_outcome: { status: 'failed' } })],
      'NaN throughput': [
        false,
        { [file]: JSON.stringify(rawResult(10, { output_throughput: 7 })).replace(':7,', ':NaN,') },
      ],
      truncated: [false, { [file]: '{"completed": 100, ' }],
      empty: [false, { [file]: '' }],
      absent: [false, { [file]: undefined }],
    };
    await expectAgreement(allocation, cases, (folder) => [
      'client/gate.py',
      'fixed',
      join(folder, file),
      '8192',
      '1024',
      '0.8',
    ]);
  });

  test('on trace replays', async () => {
    const file = replayFile(4);
    const warmups = (error?: object) =>
      jsonLines([0, 1, 2].map((index) => replayRecord(index, { phase: 'warmup', error })));
    const silent = { ...replayRecord(0), metrics: { output_sequence_length: { value: 0 } } };
    const shortBy = (percent: number) => {
      const record = replayRecord(0);
      return jsonLines([{ ...record, metrics: { ...record.metrics, osl_mismatch_diff_pct: { value: -percent } } }]);
    };
    /** Five requests of 1000 tokens in and 100 out, but for `values`. */
    const counted = (values: Record<string, number | undefined>, sizes?: object) => {
      const metrics = Object.fromEntries(
        Object.entries(values).map(([name, value]) => [name, value === undefined ? undefined : { value }]),
      );
      const records = [0, 1, 2, 3, 4].map((index) => replayRecord(index));
      return {
        [file]: jsonLines(records.map((each) => ({ ...each, metrics: { ...each.metrics, ...metrics } }))),
        [replayFile(4, 'sizes.json')]: sizes,
      };
    };
    const cases: Cases = {
      'a token for each byte sent': [true, counted({ http_req_data_sent: 1 })],
      'a long chat template': [true, counted({ http_req_data_sent: 0.2 })],
      'long tokens': [true, counted({ http_req_data_sent: 200, http_req_data_received: 20 })],
      'an image behind a link': [true, counted({ http_req_data_sent: 1, input_sequence_length: 9000, num_images: 1 })],
      'more prompt tokens than bytes': [false, counted({ http_req_data_sent: 0.3, input_sequence_length: 12_000 })],
      'no prompt tokens': [false, counted({ input_sequence_length: 0 })],
      'no count of prompt tokens': [false, counted({ http_req_data_sent: 4, input_sequence_length: undefined })],
      "prompts of the trace's lengths": [true, counted({}, { least_prompt_tokens: 5500, most_prompt_tokens: 5500 })],
      "prompts under the trace's": [false, counted({}, { least_prompt_tokens: 5600, most_prompt_tokens: 5600 })],
      "prompts over the trace's": [
        false,
        counted({ input_sequence_length: 5000 }, { least_prompt_tokens: 5000, most_prompt_tokens: 5000 }),
      ],
      'a little long': [true, counted({ osl_mismatch_diff_pct: 10 })],
      'one token over a limit of one': [true, counted({ output_sequence_length: 2, osl_mismatch_diff_pct: 100 })],
      'ten times the answer asked for': [false, counted({ osl_mismatch_diff_pct: 900 })],
      'text for its tokens': [true, counted({ http_req_chunks_received: 1 }, { text_bytes: 500 })],
      'tokens that have no text': [true, counted({ http_req_chunks_received: 100 }, { text_bytes: 10 })],
      'more tokens than the text held': [false, counted({ http_req_chunks_received: 4 }, { text_bytes: 10 })],
      'more tokens than the bytes held': [
        false,
        counted({ http_req_data_received: 0.5, output_sequence_length: 9000 }),
      ],
      'a little short': [true, { [file]: replay(5) + shortBy(10) }],
      '10% cut short': [true, { [file]: replay(9) + shortBy(90) }],
      'over 10% failed or cut short': [false, { [file]: replay(17, 1) + shortBy(11) }],
      'no errors': [true, { [file]: replay(10) }],
      'exactly 10% errors': [true, { [file]: replay(18, 2) }],
      'over 10% errors': [false, { [file]: replay(17, 2) }],
      'errors in the warm-up alone': [true, { [file]: warmups({ type: 'Timeout' }) + replay(5) }],
      'only a warm-up': [false, { [file]: warmups() }],
      'only errors': [false, { [file]: replay(0, 3) }],
      'no output tokens': [false, { [file]: jsonLines([silent]) }],
      'no times': [false, { [file]: jsonLines([{ ...replayRecord(0), metadata: {} }]) }],
      empty: [false, { [file]: '' }],
      truncated: [false, { [file]: replay(10).slice(0, -40) }],
    };
    const allocation = only(single.agentic().conc([4]));
    await expectAgreement(allocation, cases, (folder) => ['client/gate.py', 'agentic', join(folder, file)]);
  });

  const evals = (files: Files) =>
    Object.fromEntries(Object.entries(files).map(([name, each]) => [`logs/eval_results/${name}`, each]));
  const result = (content: string | object | undefined) => evals({ 'results_1.json': content });
  const scoresGate = (conc: string, threshold: string) => (folder: string) => [
    'client/gate.py',
    'scores',
    join(folder, 'logs/eval_results'),
    conc,
    threshold,
  ];

  test.each([0.9, 'ungated'] as const)('on an eval with the threshold %s', async (threshold) => {
    const ungated = threshold === 'ungated';
    const group = {
      results: { all: { alias: 'all' }, ...lmEvalResult(0.95).results },
      group_subtasks: { all: ['gsm8k'], gsm8k: [] },
    };
    const cases: Cases = {
      'at the threshold': [true, result(lmEvalResult(0.9))],
      'one filter under it': [ungated, result(lmEvalResult(0.95, 0.8999))],
      'a group of tasks': [true, result(lmEvalResult(0, 0, group))],
      'a metric that its task declares': [ungated, result(bfclResult())],
      'an integration error': [
        false,
        result(lmEvalResult(1, 1, { integration_error: { type: 'Timeout', message: 'x' } })),
      ],
      'no effective samples': [false, result(lmEvalResult(1, 1, { 'n-samples': { gsm8k: { effective: 0 } } }))],
      'no sample count for the task': [false, result(lmEvalResult(1, 1, { 'n-samples': {} }))],
      'no sample counts at all': [true, result(lmEvalResult(1, 1, { 'n-samples': undefined }))],
      'a NaN score': [false, result(JSON.stringify(lmEvalResult(7, 1)).replace(':7,', ':NaN,'))],
      'a score that is text': [false, result(lmEvalResult('N/A', 1))],
      'no metric': [false, result({ results: { gsm8k: { alias: 'gsm8k' } } })],
      truncated: [false, result('{"results": {')],
      'no result': [false, result(undefined)],
      'two results': [false, evals({ 'results_2.json': lmEvalResult(1) })],
      'another concurrency': [false, evals({ 'meta_env.json': { conc: 32 } })],
      'no metadata': [false, evals({ 'meta_env.json': undefined })],
    };
    const allocation = only(single.conc([64]).eval('gsm8k', { threshold }), 1);
    await expectAgreement(allocation, cases, scoresGate('64', String(threshold)));
  });

  test('on an eval at several concurrencies', async () => {
    const meta = (changes: object) =>
      evals({
        'meta_env.json': {
          conc: 4,
          eval_concs: [4, 8],
          completed_eval_concs: [8, 4],
          failed_eval_concs: [],
          ...changes,
        },
      });
    const cases: Cases = {
      complete: [true, meta({})],
      'one failed': [false, meta({ failed_eval_concs: [8] })],
      'one not completed': [false, meta({ completed_eval_concs: [4] })],
      'one completed twice': [false, meta({ completed_eval_concs: [4, 8, 8] })],
      'others asked for': [false, meta({ eval_concs: [4, 16] })],
      'no list of failures': [false, meta({ failed_eval_concs: undefined })],
      'not a batch': [false, evals({ 'meta_env.json': { conc: 4 } })],
      'a file missing': [false, evals({ 'results_1_conc8.json': undefined })],
      'a stray file': [false, evals({ 'results_1_conc16.json': lmEvalResult(1) })],
      'one under the threshold': [false, evals({ 'results_1_conc8.json': lmEvalResult(0.5) })],
    };
    await expectAgreement(only(single.conc([8]).eval('gsm8k', { conc: [4, 8] }), 1), cases, scoresGate('4 8', '0.91'));
  });

  const golden = referenceData('inferencex/golden/score-validation.json');
  test.skipIf(!golden)('and both agree with InferenceX on its cases', () => {
    const cases: { files: Files; expected_concs: string; exit_code: number }[] = JSON.parse(
      readFileSync(golden!, 'utf8'),
    );
    const commands = cases.map(({ files, expected_concs }) => {
      const folder = write(sandbox(), files);
      const threshold = validateScores(folder, expected_concs.split(' ').map(Number), {})[0].scores[0]?.threshold;
      return ['client/gate.py', 'scores', folder, expected_concs, String(threshold ?? 0)];
    });
    expect(jobPasses(commands)).toEqual(cases.map(({ exit_code }) => exit_code === 0));
  });

  test('on required power', async () => {
    const allocation = only(disagg.conc([1]).power({ required: true }));
    const point = { [pointFile(allocation, 1)]: rawResult(1, { duration: 6, benchmark_end_time_unix: start + 6 }) };
    const sampled = (
      times: number[],
      watts?: (role: string, gpu: number, time: number) => number | string | undefined,
    ) => ({
      ...point,
      ...powerFiles({ prefill: 8, decode: 8 }, { times, watts }),
    });
    const cases: Cases = {
      'samples on both edges, 3 s apart': [true, sampled([0, 3, 6])],
      'a gap outside the window': [true, sampled([-20, -1, 2, 5, 7, 20])],
      'a gap inside it': [false, sampled([0, 2, 5.5, 6])],
      'a gap across its start': [false, sampled([-3, 1, 4, 6])],
      'a late first sample': [false, sampled([0.1, 3, 6])],
      'an early last sample': [false, sampled([0, 3, 5.9])],
      'a GPU that is missing': [
        false,
        sampled([0, 3, 6], (role, gpu) => (role === 'decode' && gpu === 7 ? undefined : 1)),
      ],
      'one failed reading': [true, sampled([0, 2, 3, 4, 6], (_role, _gpu, time) => (time === 3 ? 'N/A' : 1))],
      'a failed reading that leaves a gap': [false, sampled([0, 3, 6], (_role, _gpu, time) => (time === 3 ? -1 : 1))],
      'no samples': [false, sampled([])],
    };
    const gate = (folder: string) => [
      'job/power_gate.py',
      join(folder, 'logs/power'),
      String(start),
      String(start + 6),
    ];
    await expectAgreement(allocation, cases, gate);
  });
});
