import { describe, expect, test } from 'vitest';
import { overridden } from '../../cli/jobs/overrides.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { recipeOf } from '../../generators/recipe/recipe.js';
import { toYaml } from '../../generators/yaml.js';
import { collect, isSound } from '../../results/collect.js';
import { recordsOf } from '../../results/tables/records.js';
import { sandbox } from '../support/sandbox.js';
import { jsonLines, lmEvalResult, powerFiles, rawResult } from './support/files.js';
import {
  disagg,
  type Files,
  only,
  pointFile,
  resultFiles,
  single,
  srtctlRun,
  write,
  writeRun,
} from './support/runs.js';

describe('a generated recipe', () => {
  const evalsToo = { afterThroughput: true, conc: [4, 8], threshold: 0.955 };
  test.each([
    ['disaggregated', only(disagg.conc([8, 16]))],
    ['single-node', only(single.fixedSeq(1024, 512, { requestRate: 2 }).conc([8]))],
    ['trace replay', only(disagg.agentic({ fast: true }).conc([8]))],
    ['eval', only(disagg.conc([64]).eval('gsm8k', { threshold: 'ungated' }), 1)],
    ['throughput, then eval', only(disagg.conc([8]).eval('gsm8k', evalsToo))],
  ])('gives the same results as its sbatch script: %s', async (_, allocation) => {
    const [viaSrtctl, viaSbatch] = await Promise.all(
      [srtctlRun(sandbox(), allocation), writeRun(sandbox(), allocation)].map(async (folder) => {
        const collection = await collect([folder]);
        const records = recordsOf(collection).map(({ run, job_id, ...record }) => record);
        return { records, methods: collection.points.map(({ step }) => step.method) };
      }),
    );
    expect(viaSrtctl.records).not.toHaveLength(0);
    expect(viaSrtctl).toEqual(viaSbatch);
  });

  test("names a profile's traces, and takes it for no point", async () => {
    const [plain, profiled] = [only(disagg.conc(8)), only(disagg.conc(8).profile())];
    const outcome = { stage: 'fixedSeq', part: 'profile', conc: 8, status: 'passed', file: 'profile/profile.json' };
    const folder = srtctlRun(sandbox(), plain, { 'config.yaml': toYaml(recipeOf(profiled)) });
    expect((await collect([folder])).faults).toMatchObject([{ cause: expect.stringContaining('is not there') }]);
    write(folder, {
      'logs/outcomes.jsonl': jsonLines([outcome]),
      'logs/profile/profile.json': { traces: ['decode/0.json'] },
      'logs/profile/decode/0.json': {},
    });
    const collection = await collect([folder]);
    expect([isSound(collection), recordsOf(collection).length]).toEqual([true, 1]);
    expect(collection.notes).toContainEqual(expect.stringContaining(`The trace is in ${folder}/logs/profile.`));
  });

  test('tells apart the evals of one job by the variables on their command lines', async () => {
    const after = { afterThroughput: true };
    const allocation = only(
      disagg
        .conc([8])
        .eval('gsm8k', { ...after, conc: [2, 4] })
        .eval('bfcl_smoke', after),
    );
    const { evals } = await collect([srtctlRun(sandbox(), allocation)]);
    expect(evals.map(({ step, conc }) => [step.suite, conc, step.thresholdOf('')])).toEqual([
      ['gsm8k', 2, 0.91],
      ['gsm8k', 4, 0.91],
      ['bfcl_smoke', 8, 0],
    ]);
  });

  test("takes causes from the client's outcomes and srtctl's log, until a later job completes it", async () => {
    const [parent, sweep] = [sandbox(), only(disagg.conc([8, 16, 32]))];
    srtctlRun(parent, sweep, {
      [pointFile(sweep, 16)]: undefined,
      [pointFile(sweep, 32)]: undefined,
      'logs/outcomes.jsonl': `${jsonLines([{ stage: 'fixedSeq', conc: 16, status: 'failed', cause: 'The client crashed.' }])}{"sta`,
      'logs/sweep_7.log':
        '2027-01-15 08:00:00 [ERROR] Benchmark failed with exit code 1\n✗ Sweep failed (exit code: 1)\n',
    });
    expect((await collect([parent])).points.map(({ cause }) => cause)).toEqual([
      undefined,
      'The client crashed.',
      'srtctl failed: Benchmark failed with exit code 1 (see logs/sweep_7.log).',
    ]);
    srtctlRun(parent, only(disagg.conc([16, 32])), {}, 8);
    expect(isSound(await collect([parent]))).toBe(true);
  });

  test('is completed by an eval that is submitted alone, from another snapshot', async () => {
    const [parent, both] = [sandbox(), only(disagg.conc([8]).eval('gsm8k', { afterThroughput: true }))];
    const from = (snapshot: string, allocation: Allocation) => ({
      'config.yaml': toYaml(recipeOf(allocation, `runs/.submitted/${snapshot}`)),
    });
    const unscored = Object.fromEntries(
      Object.keys(resultFiles(both))
        .filter((file) => file.includes('eval_results'))
        .map((file) => [file, undefined]),
    );
    srtctlRun(parent, both, { ...from('a.1', both), ...unscored });
    expect(isSound(await collect([parent]))).toBe(false);
    const alone = overridden(both, { evalOnly: true });
    srtctlRun(parent, alone, from('a.2', alone), 8);
    expect(isSound(await collect([parent]))).toBe(true);
  });

  test('is kept apart from a run with another setup script', async () => {
    const [parent, plain] = [sandbox(), only(disagg.setupScript('./patch.sh').conc([8]))];
    const patched = (setupSha256: string) => ({ ...plain, deployment: { ...plain.deployment, setupSha256 } });
    srtctlRun(parent, patched('old'));
    srtctlRun(parent, patched('new'), {}, 8);
    expect((await collect([parent])).points).toHaveLength(2);
  });

  test('opens in the 1.x layout with the same results', async () => {
    const allocation = only(disagg.conc([8]).env({ NOTE: 'on \uFFFD' }));
    const legacy = { ...allocation, cluster: { ...allocation.cluster, srtLayout: 'legacy' as const } };
    const [old, current] = await Promise.all(
      [legacy, allocation].map(async (each) => (await collect([srtctlRun(sandbox(), each)])).points[0].aggregate),
    );
    expect(old).toBeDefined();
    expect(old).toEqual(current);
  });

  test("integrates srtctl's telemetry", async () => {
    const power = powerFiles(
      { prefill: 8, decode: 8 },
      { producer: 'srt-slurm.dcgm-power', manifest: { publication_valid: true } },
    );
    const { points, notes } = await collect([
      srtctlRun(sandbox(), only(disagg.conc([8]).power({ required: true })), power),
    ]);
    expect(points[0].aggregate).toMatchObject({ power_valid: 1, prefill_avg_power_w: 500, decode_avg_power_w: 700 });
    expect(notes).toEqual([]);
  });
});

describe('a recipe from elsewhere', () => {
  const recipe = `
name: by-hand
model: { path: "hf:org/Model", container: "sglang:v3", precision: fp4 }
environment: { HF_TOKEN: made-up-value-of-a-token }
backend:
  sglang_config:
    prefill: { tp-size: 4 }
    decode: { tp-size: 8, ep-size: 8, dp-size: 8, enable-dp-attention: true }
benchmark: { type: sa-bench, isl: 1024, osl: 1024, concurrencies: 4x8 }`;
  const resources = {
    gpu_type: 'gb200',
    prefill_workers: 2,
    gpus_per_prefill: 4,
    decode_workers: 1,
    gpus_per_decode: 8,
    agg_nodes: null,
  };
  const byHand = (files: Files) =>
    collect([
      write(sandbox(), {
        'config.yaml': recipe,
        'sbatch_script.sh': '',
        '5.json': { frontend_type: 'dynamo', resources },
        ...files,
      }),
    ]);
  const point = { 'logs/sa-bench_isl_1024_osl_1024/results_concurrency_4_gpus_16_ctx_8_gen_8.json': rawResult(4) };

  test('is labelled from its resources and flags, and its secrets stay out of the report', async () => {
    const collection = await byHand(point);
    expect(recordsOf(collection)).toMatchObject([
      { model: 'org/Model', hardware: 'gb200', topology: '2P TP4 + 1D DEP8', gpus: 16, status: 'passed', job_id: '5' },
      { conc: 8, status: 'missing' },
    ]);
    expect(collection.points[0].aggregate).toMatchObject({ framework: 'dynamo-sglang', image: 'sglang:v3' });
    expect(collection.points[0].step.settings.values['environment.HF_TOKEN']).toBe('(hidden)');
  });

  test('is read as PyYAML reads it', async () => {
    const more = 'telemetry: { enabled: no }\nsrun_options: { nice: 010 }';
    const { points, notes } = await byHand({ ...point, 'config.yaml': `${recipe}\n${more}` });
    expect([points[0].status, notes]).toEqual(['passed', []]);
    expect(points[0].step.settings.values['srun_options.nice']).toBe('8');
  });

  test('may quote a switch, as srtctl allows', async () => {
    const more = 'telemetry: { enabled: "false" }\nfrontend: { dedicated_node: "true" }';
    const { points } = await byHand({ ...point, 'config.yaml': `${recipe}\n${more}` });
    expect(points[0].step.settings.values['frontend.placement.node']).toBe('dedicated');
  });

  test.each([
    ['sglang', 'sglang', 1, 'sglang-disagg'],
    ['sglang', 'sglang', 0, 'sglang'],
    ['vllm', 'vllm-router', 1, 'vllm-disagg'],
    ['trtllm', 'trtllm_serve', 1, 'trt-disagg'],
    ['trtllm', 'trtllm_serve', 0, 'trt'],
    ['trtllm', 'dynamo', 1, 'dynamo-trt'],
  ])('of %s behind %s, with %i decode workers, has the generated label %s', async (engine, type, decode, framework) => {
    const { points } = await byHand({
      ...point,
      'config.yaml': recipe.replace('sglang_config:', `type: ${engine}\n  ${engine}_config:`),
      '5.json': {
        frontend_type: type,
        resources: { ...resources, decode_workers: decode, agg_workers: 2, gpus_per_agg: 8 },
      },
    });
    expect(points[0].aggregate).toMatchObject({ framework });
  });

  const common = `
name: by-hand
model: { path: "hf:org/Model", container: "sglang:v3", precision: fp4 }
benchmark: { type: sa-bench, isl: 1024, osl: 1024, concurrencies: 4 }`;
  const inSchema2 = `${common}
resources: { gpus_per_node: 4 }
engine: sglang
roles:
  prefill: { nodes: 2, workers: 2, args: { tp-size: 4 } }
  decode: { nodes: 2, workers: 1, args: { tp-size: 8, ep-size: 8 }, env: { HF_TOKEN: made-up-value-of-a-token } }
frontend: { type: sglang-router }
observability: { tachometer: { enabled: false } }`;

  test('has the same settings in either layout', async () => {
    const inLegacy = `${common}
resources: { prefill_nodes: 2, prefill_workers: 2, decode_nodes: 2, decode_workers: 1 }
backend:
  decode_environment: { HF_TOKEN: made-up-value-of-a-token }
  sglang_config: { prefill: { tp-size: 4 }, decode: { tp-size: 8, ep-size: 8 }, aggregated: { tp-size: 2 } }
frontend: { type: sglang }`;
    const [old, current] = await Promise.all(
      [inLegacy, `schema: 2${inSchema2}`].map(async (text) => {
        return (await byHand({ ...point, 'config.yaml': text })).points[0].step.settings;
      }),
    );
    expect(old.values).toMatchObject({ 'roles.decode.args.ep-size': '8', 'roles.decode.env.HF_TOKEN': '(hidden)' });
    expect(old).toEqual(current);
  });

  test('opens with roles and no schema', async () => {
    const collection = await byHand({ ...point, 'config.yaml': inSchema2 });
    expect(recordsOf(collection)).toMatchObject([{ topology: '2P TP4 + 1D TEP8', status: 'passed' }]);
  });

  test('shows the number of its attention replicas', async () => {
    const collection = await byHand({ ...point, 'config.yaml': recipe.replace('dp-size: 8', 'dp-size: 4') });
    expect(recordsOf(collection)[0].topology).toBe('2P TP4 + 1D TP8EP8DP4');
  });

  test('is read from the resolved variant of a bundle', async () => {
    const { points } = await byHand({ ...point, 'config.yaml': 'base: {}', 'config_tp4.yaml': recipe });
    expect(points[0].status).toBe('passed');
  });

  test('misses all its points when it left nothing', async () => {
    expect((await byHand({})).points.map(({ status }) => status)).toEqual(['missing', 'missing']);
  });

  test("run for an eval alone, is held to InferenceX's threshold", async () => {
    const { points, evals } = await byHand({
      'logs/eval_results/meta_env.json': { conc: 8, infmax_model_prefix: 'qwen3.5' },
      'logs/eval_results/results_1.json': lmEvalResult(0.93, 0.95),
    });
    expect([points.length, evals[0].cause]).toEqual([0, expect.stringContaining('under the threshold of 94.00%')]);
  });
});
