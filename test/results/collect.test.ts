import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tp } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { collect, isSound } from '../../results/collect.js';
import { inferencexFiles } from '../../results/inferencex-files.js';
import { recordsOf } from '../../results/tables/records.js';
import { tablesOf } from '../../results/tables/tables.js';
import { sandbox } from '../support/sandbox.js';
import { bfclResult, lmEvalResult, powerFiles, rawResult, start } from './support/files.js';
import { disagg, failedJob, only, pointFile, type RunOptions, served, single, writeRun } from './support/runs.js';

const sweep = only(disagg.conc([8, 16, 32]));
const collectOne = (allocation = sweep, options?: RunOptions) => collect([writeRun(sandbox(), allocation, options)]);
const verdicts = (results: readonly { conc: number; status: string; cause?: string }[]) =>
  results.map(({ conc, status, cause }) => [conc, status, cause].filter(Boolean).join(' '));

describe('one run', () => {
  test("is labelled from its plan, and written under InferenceX's names", async () => {
    const collection = await collectOne();
    expect(isSound(collection)).toBe(true);
    const files = [...inferencexFiles(collection.points, [])];
    expect(files.map(([name]) => name.replace(/^agg_dsr1_8k1k_fp8_sglang-disagg_.{72}[0-9a-f]{20}_/, ''))).toEqual(
      [8, 16, 32].map((conc) => `sa-bench_isl_8192_osl_1024_conc${conc}_gpus_16_ctx_8_gen_8.json`),
    );
    expect(files[0][1]).toMatchObject({
      ...{ hw: 'cluster:mi355x-amds', image: 'sglang:v1', conc: 8, isl: 8192, disagg: true },
      ...{ prefill_dp_attention: 'false', decode_dp_attention: 'true', decode_ep: 8, num_decode_gpu: 8 },
      recipe_fingerprint: expect.stringMatching(/^[0-9a-f]{64}$/),
      tput_per_gpu: rawResult(8).total_token_throughput / 16,
    });
  });

  test('counts the physical GPUs of pipelined workers, and of several on one node', async () => {
    for (const [layout, gpus, topology] of [
      [tp(8).pp(2), 16, 'TP8PP2'],
      [tp(2).workers(3), 6, '3x TP2'],
    ] as const) {
      const [record] = recordsOf(await collectOne(only(served().agg(layout).fixedSeq(1024, 1024).conc([8]))));
      const raw = rawResult(8, { lengths: { isl: 1024, osl: 1024 } });
      expect(record).toMatchObject({ gpus, topology, tput_per_gpu: raw.total_token_throughput / gpus });
    }
  });

  test("keeps its sound points when others are missing or fail, and gives each one's cause", async () => {
    const files = { [pointFile(sweep, 16)]: rawResult(16, { completed: 100 }), [pointFile(sweep, 32)]: undefined };
    const collection = await collectOne(sweep, { files, status: failedJob('decode exited with 137') });
    expect(verdicts(collection.points)).toEqual([
      '8 passed',
      '16 failed 60 of 160 requests failed, and the limit is 5%.',
      '32 missing decode exited with 137.',
    ]);
    expect(inferencexFiles(collection.points, []).size).toBe(1);
    expect(recordsOf(collection).map((record) => typeof record.tput_per_gpu)).toEqual([
      'number',
      'undefined',
      'undefined',
    ]);
  });

  test('fails a point that the job failed for a reason that its file does not show', async () => {
    const points = [{ stage: 'fixedSeq', conc: 16, status: 'failed', cause: 'The flush was skipped.' }];
    const collection = await collectOne(sweep, { status: { ...failedJob('x'), points } });
    expect(verdicts(collection.points)).toEqual(['8 passed', '16 failed The flush was skipped.', '32 passed']);
  });

  test("gives the job's cause for lost requests, which holds the server's error", async () => {
    const cause = '60 of 160 requests failed, and the limit is 5%. Most said: too long.';
    const status = { ...failedJob('x'), points: [{ stage: 'fixedSeq', conc: 16, status: 'failed', cause }] };
    const files = { [pointFile(sweep, 16)]: rawResult(16, { completed: 100 }) };
    expect(verdicts((await collectOne(sweep, { files, status })).points)).toContain(`16 failed ${cause}`);
  });

  test.each([
    ['a failed job whose points all passed', { status: failedJob('etcd exited') }, 'etcd exited.'],
    ['a job that is still running', { status: { state: 'running' } }, 'still running'],
    ['a corrupt status', { files: { 'status.json': '{"vers' } }, 'status.json: Not valid JSON'],
    ['a result that was not asked for', { files: { [pointFile(sweep, 64)]: rawResult(64) } }, 'not asked for'],
  ])('is not sound with %s, but keeps its points', async (_, options, cause) => {
    const collection = await collectOne(sweep, options);
    expect(collection.faults).toEqual([{ folder: expect.any(String), cause: expect.stringContaining(cause) }]);
    expect(verdicts(collection.points)).toEqual(['8 passed', '16 passed', '32 passed']);
  });

  test('refuses a file that holds another concurrency than its name says', async () => {
    const { points } = await collectOne(sweep, { files: { [pointFile(sweep, 16)]: rawResult(8) } });
    expect(points[1].cause).toMatch(/results_concurrency_16.*: It is for concurrency 8, not 16/);
  });

  test('shows the memory that each role logged, and no table where none did', async () => {
    const memory = { prefill: { weightsGib: 79.74 }, decode: { weightsGib: 94.5, poolGib: 41.6, poolTokens: 635_648 } };
    const collected = (status: object) => collectOne(sweep, { status });
    const logged = await collected({ memory });
    expect(tablesOf(logged)[1]!.rows.map(({ cells }) => cells.slice(2))).toEqual([
      ['prefill', '79.74', '-', '-'],
      ['decode', '94.50', '41.60', '635,648'],
    ]);
    expect(recordsOf(logged)[0]).toMatchObject({ prefill_weights_gib: 79.74, decode_kv_pool_tokens: 635_648 });
    expect(tablesOf(await collected({}))).toHaveLength(1);
  });

  test('shows exact request counts, and a dash for what was not measured', async () => {
    const allocation = only(single.conc([2048]));
    const raw = rawResult(2048, { num_prompts: 20_472, completed: 20_471, median_tpot_ms: 0, median_ttft_ms: 0.04 });
    const other = only(single.name('other').conc([1]));
    const parent = sandbox();
    writeRun(parent, allocation, { files: { [pointFile(allocation, 2048)]: raw } });
    writeRun(parent, other);
    const [{ columns, rows }] = tablesOf(await collect([parent]));
    const row = Object.fromEntries(columns.map(({ title }, index) => [title, rows[1].cells[index]]));
    expect(row).toMatchObject({ Requests: '20,471 of 20,472', 'Tok/s/user': '-', 'TTFT (s)': '0.0000400' });
  });
});

describe('several runs', () => {
  test('a resumed run completes the one before it', async () => {
    const parent = sandbox();
    const lost = { [pointFile(sweep, 16)]: rawResult(16, { completed: 0 }), [pointFile(sweep, 32)]: undefined };
    writeRun(parent, sweep, { job: 9, files: lost, status: failedJob('x') });
    const resumed = only(disagg.conc([16, 32]).slurm({ timeLimit: '01:00:00', directives: { exclude: 'node3' } }));
    writeRun(parent, resumed, { job: 10 });
    const collection = await collect([parent]);
    expect(isSound(collection)).toBe(true);
    expect(collection.points.map(({ run, series }) => `${series} ${run.jobId}`)).toEqual([
      'disagg 9',
      'disagg 10',
      'disagg 10',
    ]);
    expect(new Set(collection.points.map(({ step }) => step.settings.id)).size).toBe(1);
  });

  test('a pass that is kept has each later failure told beside it', async () => {
    const parent = sandbox();
    writeRun(parent, sweep, { job: 1 });
    const files = { [pointFile(sweep, 16)]: rawResult(16, { completed: 0 }), [pointFile(sweep, 32)]: undefined };
    writeRun(parent, sweep, { job: 2, files, status: failedJob('x') });
    const { points, notes } = await collect([parent], { keepPasses: true });
    expect(points.map(({ run, status }) => `${run.jobId} ${status}`)).toEqual(['2 passed', '1 passed', '1 passed']);
    expect(notes.filter((note) => note.includes('passed in'))).toEqual([
      'disagg at concurrency 16 passed in job 1, which is shown, but not in job 2: 160 of 160 requests failed, and the limit is 5%.',
      'disagg at concurrency 32 passed in job 1, which is shown, but not in job 2: x.',
    ]);
  });

  test.each([
    ['image', disagg.image('sglang:v2')],
    ['flag', disagg.flags({ 'page-size': 64 })],
    ['variable', disagg.env('decode', { NCCL_DEBUG: 'INFO' })],
    ['seed', disagg.fixedSeq(8192, 1024, { seed: 1 })],
  ])('a run with another %s completes nothing, and gets a curve and files of its own', async (_, changed) => {
    const parent = sandbox();
    writeRun(parent, sweep, { job: 1, files: { [pointFile(sweep, 32)]: undefined }, status: failedJob('x') });
    writeRun(parent, only(changed.conc([8, 16, 32])), { job: 2 });
    const { points } = await collect([parent]);
    expect(points.filter(({ conc }) => conc === 32).map(({ series, status }) => `${series} ${status}`)).toEqual([
      'disagg (variant 1) missing',
      'disagg (variant 2) passed',
    ]);
    expect(inferencexFiles(points, []).size).toBe(5);
  });

  const capped = disagg.flags({ 'max-running-requests': ({ conc }) => conc });
  const paged = capped.flags({ 'page-size': 64 });
  test.each([
    ['settings that depend on the point stay one series', [capped.conc([8, 16])], ['disagg 8', 'disagg 16']],
    [
      'a point that only the second version ran belongs to that version',
      [capped.conc([16, 32]), paged.conc([8, 16])],
      ['disagg (variant 1) 16', 'disagg (variant 1) 32', 'disagg (variant 2) 8', 'disagg (variant 2) 16'],
    ],
    [
      'a version that splits its allocation is told from the one before',
      [disagg.conc([8, 16]), capped.conc([8, 16])],
      ['disagg (variant 1) 8', 'disagg (variant 1) 16', 'disagg (variant 2) 8', 'disagg (variant 2) 16'],
    ],
    [
      'points from two images never share a series',
      [capped.conc([8, 16]), capped.image('sglang:v2').conc([32, 64])],
      ['disagg (variant 1) 8', 'disagg (variant 1) 16', 'disagg (variant 2) 32', 'disagg (variant 2) 64'],
    ],
  ])('%s', async (_, versions, expected) => {
    const parent = sandbox();
    versions.flatMap((each) => resolve(each)).forEach((allocation, job) => writeRun(parent, allocation, { job }));
    const { points } = await collect([parent]);
    expect(points.map(({ series, conc }) => `${series} ${conc}`)).toEqual(expected);
  });

  test('two benchmarks that differ only in name do not overwrite each other', async () => {
    const parent = sandbox();
    for (const name of ['a', 'b']) writeRun(parent, only(disagg.name(name).conc([8])));
    expect(inferencexFiles((await collect([parent])).points, []).size).toBe(2);
  });

  test('finds runs at any depth, each once, and goes on past one that cannot be read', async () => {
    const parent = sandbox({ 'generated/plan.json': '{}' });
    const run = writeRun(join(parent, 'artifacts/a'), sweep);
    symlinkSync(run, join(parent, 'latest'));
    writeRun(parent, sweep, { job: 2, files: { 'plan.json': { version: 2 } } });
    const { runs, faults } = await collect([parent, run, join(parent, 'typo')]);
    expect(runs).toHaveLength(1);
    expect(faults.map(({ cause }) => cause)).toEqual([
      expect.stringContaining('plan.json: Format version 2 is newer'),
      expect.stringContaining('No run is here'),
    ]);
  });
});

describe('evals', () => {
  test('a batch keeps the scores of the concurrencies that finished', async () => {
    const allocation = only(disagg.conc([64]).eval('gsm8k', { conc: [16, 32, 64] }), 1);
    const files = {
      'logs/eval_results/meta_env.json': {
        conc: 16,
        eval_concs: [16, 32, 64],
        completed_eval_concs: [16, 32],
        failed_eval_concs: [64],
      },
      'logs/eval_results/results_1_conc32.json': lmEvalResult(0.9, 0.95),
      'logs/eval_results/results_1_conc64.json': undefined,
    };
    const { evals } = await collectOne(allocation, { files, status: failedJob('lm-eval exited with 1') });
    expect(verdicts(evals)).toEqual([
      '16 passed',
      '32 failed gsm8k exact_match,strict-match is 90.00%, under the threshold of 91.00%.',
      '64 missing lm-eval exited with 1.',
    ]);
    expect(inferencexFiles([], evals).get('agg_eval_all.json')).toMatchObject([
      { conc: 16, score: 0.95, em_flexible: 0.96, n_eff: 1319, dp_attention: 'prefill=false,decode=true' },
      { conc: 32, score: 0.9 },
    ]);
  });

  test('an ungated eval is shown as ungated, not as passed', async () => {
    const allocation = only(single.conc([8]).eval('gsm8k', { threshold: 'ungated' }), 1);
    const collection = await collectOne(allocation, { files: { 'logs/eval_results/results_1.json': lmEvalResult(0) } });
    expect(isSound(collection)).toBe(true);
    expect(tablesOf(collection)[0].rows[0].cells.slice(-3)).toEqual(['0.00% ± 0.60', 'none', 'ungated']);
  });

  test('each eval of a job has its folder, and an integration error is a failure with no score', async () => {
    const both = { afterThroughput: true };
    const allocation = only(single.conc([8]).eval('bfcl_smoke', both).eval('kimi_tool_call_schema', both));
    const broken = lmEvalResult(0, 0, { integration_error: { type: 'ConnectionError', message: 'refused' } });
    const files = {
      'logs/eval_results/bfcl_smoke/meta_env.json': { conc: 8 },
      'logs/eval_results/bfcl_smoke/results_bfcl.json': bfclResult(),
      'logs/eval_results/kimi_tool_call_schema/meta_env.json': { conc: 8 },
      'logs/eval_results/kimi_tool_call_schema/results_kimi_vendor_1.json': broken,
    };
    const records = recordsOf(await collectOne(allocation, { files }));
    expect(records.slice(1)).toMatchObject([
      { task: 'bfcl_smoke', metric: 'acc,none', score: 0.75, samples: 4, status: 'passed' },
      { task: 'bfcl_simple_python', score: 1 },
      { task: 'bfcl_parallel', score: 0 },
      { status: 'failed', score: undefined, cause: expect.stringContaining('ConnectionError: refused') },
    ]);
  });
});

describe('power', () => {
  const raw = rawResult(8, { duration: 10, benchmark_end_time_unix: start + 10 });
  const withPower = (required: boolean, power: object) =>
    collectOne(only(disagg.conc([8]).power({ required })), { files: { ...power, [pointFile(sweep, 8)]: raw } });
  const times = [-1, 2, 5, 8, 11];

  test('is integrated for each role, under the name of its producer', async () => {
    const { points, notes } = await withPower(true, powerFiles({ prefill: 8, decode: 8 }, { times }));
    const [aggregate, audit] = inferencexFiles(points, []).values();
    expect(aggregate).toMatchObject({
      ...{ power_valid: 1, avg_power_w: 600, total_gpu_energy_j: 96_000, joules_per_output_token: 1.2 },
      ...{ prefill_avg_power_w: 500, prefill_joules_per_input_token: 0.0625 },
      ...{ decode_gpu_energy_j: 56_000, decode_joules_per_output_token: 0.7 },
    });
    expect(audit).toMatchObject({ power_valid: true, producer: 'benchsmith.smi-sampler' });
    expect(notes).toEqual([expect.stringContaining("InferenceX accepts multi-node power only from srtctl's")]);
  });

  const refused = {
    producer: 'srt-slurm.dcgm-power',
    manifest: { publication_valid: false, reason_codes: ['clock_sync'] },
  };
  test.each([
    [
      'sampling_gap_exceeded',
      'GPU 0 of prefill has 6.00 s between samples',
      powerFiles({ prefill: 8, decode: 8 }, { times: [-1, 5, 11] }),
    ],
    ['benchmark_window_not_bracketed', 'at or after the end', powerFiles({ prefill: 8, decode: 8 }, { times: [0, 3] })],
    [
      'expected_device_missing',
      'GPU 3 of prefill has no samples',
      powerFiles({ prefill: 8, decode: 8 }, { times, watts: (_, gpu) => (gpu === 3 ? undefined : 1) }),
    ],
    ['expected_gpu_count_mismatch', '8 GPUs were sampled', powerFiles({ prefill: 8 }, { times })],
    ['producer_invalid', 'clock_sync', powerFiles({ prefill: 8, decode: 8 }, { times, ...refused })],
    ['telemetry_file_missing', 'manifest.json does not exist', {}],
  ])('%s leaves the throughput, and fails the run only where power is required', async (code, detail, power) => {
    const [optional, required] = [await withPower(false, power), await withPower(true, power)];
    expect([isSound(optional), isSound(required)]).toEqual([true, false]);
    expect(optional.notes[0]).toContain(detail);
    expect(required.points[0].cause).toContain(detail);
    expect(required.points[0].aggregate).toMatchObject({ power_valid: 0, power_invalid_reasons: [code], conc: 8 });
    expect(required.points[0].aggregate).not.toHaveProperty('avg_power_w');
  });
});
