import { describe, expect, it } from 'vitest';
import { summaryOf } from '../../cli/import/summary.js';
import { merge } from '../../dsl/data.js';
import { findingsIn } from '../../dsl/plan.js';
import { importFiles, legacy, schema2 } from './support.js';

const point = {
  'conc-list': [4, 8],
  prefill: {
    'num-worker': 1,
    tp: 8,
    ep: 1,
    'dp-attn': false,
    'additional-settings': ['CONFIG_FILE=recipes/r1/a.yaml'],
  },
  decode: { 'num-worker': 2, tp: 8, ep: 8, 'dp-attn': true },
};

function master(points, changes = {}, scenario = { isl: 8192, osl: 1024 }) {
  const name = scenario.isl ? 'fixed-seq-len' : 'agentic-coding';
  const config = {
    image: 'lmsysorg/sglang:v0.5.12',
    model: 'deepseek-ai/DeepSeek-R1-0528',
    'model-prefix': 'dsr1',
    precision: 'fp8',
    framework: 'dynamo-sglang',
    runner: 'h200-multinode',
    multinode: true,
    router: { name: 'dynamo-router', version: '1.2' },
    'kv-p2p-transfer': 'nixl',
    scenarios: { [name]: [{ ...scenario, 'search-space': points }] },
  };
  return { 'r1-key': { ...config, ...changes } };
}

const messages = (diagnostics) =>
  diagnostics.map(({ code, message }) => `${code}: ${message.replace(/ \S+\.yaml /, ' FILE ')}`);

describe('master configs', () => {
  it('give their labels', async () => {
    const { allocations, diagnostics } = await importFiles({ 'r1/a.yaml': legacy() }, { master: master([point]) });
    expect(diagnostics).toEqual([]);
    expect(allocations[0].labels).toEqual({
      configKey: 'r1-key',
      runner: 'h200-multinode',
      framework: 'dynamo-sglang',
      specDecoding: 'none',
      multinode: true,
      router: { name: 'dynamo-router', version: '1.2' },
      kvTransfer: 'nixl',
    });
  });

  it('are held against the recipe, which wins', async () => {
    const wrong = merge(point, {
      'conc-list': [8],
      'spec-decoding': 'mtp',
      decode: { 'num-worker': 1, ep: 1, 'dp-attn': false },
    });
    const options = { master: master([wrong], { image: 'lmsysorg/sglang:v0.5.11' }, { isl: 1024, osl: 1024 }) };
    const { allocations, diagnostics } = await importFiles({ 'r1/a.yaml': legacy() }, options);
    expect(messages(diagnostics).map((text) => text.replace(/\. The recipe is.*/, ''))).toEqual([
      'label-mismatch: r1-key has decode.num-worker 1, but FILE has 2',
      'label-mismatch: r1-key has decode.ep 1, but FILE has 8',
      'label-mismatch: r1-key has decode.dp-attn false, but FILE has true',
      'label-mismatch: r1-key has spec-decoding mtp, but FILE has none',
      'label-mismatch: r1-key has isl 1024, but FILE has 8192',
      'label-mismatch: r1-key has conc 8, but FILE has 4 8',
      'label-mismatch: r1-key has image lmsysorg/sglang:v0.5.11, but FILE has lmsysorg/sglang:v0.5.12',
    ]);
    expect(diagnostics[0].place).toMatchObject({ file: expect.stringContaining('master.yaml'), line: 18 });
    expect(allocations[0].stages).toMatchObject([{ isl: 8192, conc: [4, 8] }]);
  });

  it('may count tp within a replica, and say what an image alias stands for', async () => {
    const files = { 'r1/a.yaml': legacy({ model: { container: 'dynamo-sglang' } }) };
    const { allocations, diagnostics } = await importFiles(files, {
      master: master([merge(point, { decode: { tp: 1 } })]),
    });
    expect(allocations[0].deployment.roles[0].image).toBe('lmsysorg/sglang:v0.5.12');
    expect(diagnostics).toMatchObject([{ code: 'label-convention', severity: 'note' }]);
  });

  it('report a recipe that is gone, a selector that is gone and a broken key, and go on', async () => {
    const naming = (path) => merge(point, { prefill: { 'additional-settings': [`CONFIG_FILE=recipes/${path}`] } });
    const points = [point, naming('r1/gone.yaml'), naming('elsewhere/b.yaml'), naming('r1/a.yaml:override_x')];
    const { allocations, diagnostics } = await importFiles(
      { 'r1/a.yaml': legacy() },
      { master: { broken: { image: 1 }, ...master(points) } },
    );
    expect(diagnostics.map(({ code }) => code)).toEqual([
      'invalid-value',
      'invalid-recipe',
      'missing-recipe',
      'keys-not-imported',
      'keys-not-imported',
    ]);
    expect(allocations).toHaveLength(1);
  });

  it('give a trace replay its concurrencies and its offload label, but no flag', async () => {
    const recipe = { ...legacy(), benchmark: { type: 'custom', command: 'bash agentic_srt.sh' } };
    const offloading = { ...point, 'kv-offloading': 'dram', 'kv-offload-backend': { name: 'hicache' } };
    const { allocations, diagnostics } = await importFiles(
      { 'r1/a.yaml': recipe },
      { master: master([offloading], {}, { 'dram-utilization': 0.8 }) },
    );
    expect(diagnostics).toEqual([]);
    expect(allocations[0]).toMatchObject({
      stages: [{ scenario: 'agentic-coding', conc: [4, 8] }],
      deployment: { offload: { backend: 'hicache', utilization: 0.8 } },
    });
  });
});

describe('fragments', () => {
  const fragment = { ...schema2({ model: undefined, benchmark: undefined }), identity: { model: {} } };
  const labels = { image: 'vllm/vllm-openai:v0.21.0', framework: 'vllm', 'srt-recipe-dir': 'r1', multinode: false };

  it('take the model, image and workload from their entry', async () => {
    const points = [{ tp: 8, 'conc-start': 4, 'conc-end': 24, 'srt-recipe': 'a.yaml' }];
    const { allocations, diagnostics } = await importFiles(
      { 'r1/a.yaml': fragment },
      { master: master(points, labels) },
    );
    expect(diagnostics).toEqual([]);
    expect(allocations[0]).toMatchObject({
      model: { id: 'deepseek-ai/DeepSeek-R1-0528', precision: 'fp8' },
      deployment: { roles: [{ image: 'vllm/vllm-openai:v0.21.0' }] },
      stages: [{ kind: 'fixedSeq', isl: 8192, osl: 1024, conc: [4, 8, 16, 24], chatTemplate: false }],
      srt: { identity: { model: { repo: 'deepseek-ai/DeepSeek-R1-0528' } } },
    });
  });

  it("report a value that only InferenceX's launcher resolves", async () => {
    const files = { 'r1/a.yaml': { ...fragment, environment: { NCCL_IB_HCA: '@fabric.nccl-ib-hca' } } };
    const { diagnostics } = await importFiles(files, {
      master: master([{ tp: 8, 'conc-list': [4], 'srt-recipe': 'a.yaml' }], labels),
    });
    expect(diagnostics).toMatchObject([
      { code: 'launcher-value', message: expect.stringMatching(/^environment.NCCL_IB_HCA/) },
    ]);
  });

  it("pair each of a bundle's variants with the entry and concurrency that it is tuned for", async () => {
    const tuned = (tp) => ({
      roles: { agg: { gpus: tp, args: { 'tensor-parallel-size': tp } } },
      benchmark: { env: { CONC: ['4', '8'] } },
    });
    const bundle = { base: fragment, zip_override_tp4: tuned(4), zip_override_tp8: tuned(8) };
    const points = [4, 8].map((tp) => ({ tp, 'conc-list': [4, 8], 'srt-recipe': 'a.yaml' }));
    const { allocations, diagnostics } = await importFiles({ 'r1/a.yaml': bundle }, { master: master(points, labels) });
    expect(diagnostics).toEqual([]);
    expect(allocations.map(({ name, stages }) => `${name} ${stages[0].conc}`).sort()).toEqual([
      'single_tp4_0-h200-8k1k 4',
      'single_tp4_1-h200-8k1k 8',
      'single_tp8_0-h200-8k1k 4',
      'single_tp8_1-h200-8k1k 8',
    ]);
  });
});

describe('what an entry sets', () => {
  const setting = (...settings) =>
    merge(point, { prefill: { 'additional-settings': ['CONFIG_FILE=recipes/r1/a.yaml', ...settings] } });
  const drafts = { 'speculative-algorithm': 'EAGLE', 'speculative-num-steps': 3, 'speculative-eagle-topk': 1 };
  const mtp = { ...drafts, 'speculative-num-draft-tokens': 4 };
  const speculating = legacy({ backend: { sglang_config: { prefill: mtp, decode: mtp } } });
  const qwen = { model: 'Qwen/Qwen3.5-397B-A17B-FP8', 'model-prefix': 'qwen3.5' };
  const simulating = (...settings) => ({
    ...setting('SYNTHETIC_ACCEPTANCE=true', ...settings),
    'spec-decoding': 'mtp',
    'conc-list': [16],
  });
  const lengthsOf = (allocations) =>
    allocations.map(({ deployment }) => deployment.roles.at(-1).env.SGLANG_SIMULATE_ACC_LEN);
  const withConc = (recipe) => merge(recipe, { benchmark: { concurrencies: [16] } });

  it.each([
    [['SYNTHETIC_ACCEPTANCE_LENGTH=3.39'], qwen, '3.39', true],
    [[], qwen, '3.39', true],
    [[], { ...qwen, model: 'mine/Qwen3.5' }, '3.39', false],
    [['SYNTHETIC_ACCEPTANCE_LENGTH=2.5'], qwen, '2.5', false],
  ])('simulates acceptance for %j on %j, but not in the eval', async (settings, model, length, isGolden) => {
    const { allocations, diagnostics, source } = await importFiles(
      { 'r1/a.yaml': withConc(speculating) },
      { master: master([simulating(...settings)], model) },
    );
    expect(diagnostics.map(({ code }) => code)).toEqual(length === '3.39' ? [] : ['acceptance-not-golden']);
    expect(
      allocations
        .flatMap((one) => findingsIn(one, []))
        .filter(({ code, severity }) => /accept/.test(code) && severity === 'error'),
    ).toEqual([]);
    expect(lengthsOf(allocations)).toEqual([length, undefined]);
    expect(source.includes('simulateAcceptance: true')).toBe(isGolden);
  });

  it("simulates a later launcher's replay unasked, and gives its eval the recipe's own rejection", async () => {
    const config = { method: 'mtp', num_speculative_tokens: 3, rejection_sample_method: 'block' };
    const roles = { agg: { args: { 'speculative-config': JSON.stringify(config) } } };
    const points = [{ tp: 8, 'conc-list': [4], 'spec-decoding': 'mtp', 'srt-recipe': 'a.yaml' }];
    const { allocations, diagnostics } = await importFiles(
      { 'a.yaml': schema2({ model: undefined, benchmark: undefined, roles }) },
      { master: master(points, { ...qwen, multinode: false, image: 'vllm/vllm-openai:v0.25.1' }, {}) },
    );
    expect(diagnostics).toEqual([]);
    expect(allocations.map(({ deployment }) => deployment.roles[0].flags['speculative-config'])).toEqual([
      { ...config, rejection_sample_method: 'synthetic', synthetic_acceptance_length: 3.39 },
      config,
    ]);
  });

  it.each([
    [simulating(), speculating, /has no golden length/],
    [simulating('SYNTHETIC_ACCEPTANCE_LENGTH=many'), speculating, /many is no acceptance length/],
    [{ ...setting('MY_SWITCH=1'), 'conc-list': [16] }, legacy(), /sets MY_SWITCH=1, which is left out/],
    [{ ...point, 'conc-list': [16], novel: 2 }, legacy(), /sets novel: 2, which is left out/],
  ])('is reported and not verified where it is left out (%#)', async (entry, recipe, message) => {
    const { diagnostics, verified } = await importFiles({ 'r1/a.yaml': withConc(recipe) }, { master: master([entry]) });
    expect(diagnostics).toMatchObject([{ code: 'setting-dropped', message: expect.stringMatching(message) }]);
    expect(verified).toEqual([]);
  });

  it.each([
    [{ novel: 2 }, {}],
    [{}, { novel: 2 }],
  ])('is reported too where its key or its scenario has it (%#)', async (ofKey, ofScenario) => {
    const options = { master: master([point], { disagg: true, ...ofKey }, { isl: 8192, osl: 1024, ...ofScenario }) };
    const { diagnostics, verified } = await importFiles({ 'r1/a.yaml': legacy() }, options);
    expect(messages(diagnostics)).toEqual([expect.stringMatching(/^setting-dropped: r1-key sets novel: 2,/)]);
    expect(verified).toEqual([]);
  });

  it('chooses the partition', async () => {
    const options = { master: master([setting('SLURM_PARTITION=batch_3', 'DECODE_NODES=2')]) };
    const { allocations, diagnostics } = await importFiles({ 'r1/a.yaml': legacy() }, options);
    expect([diagnostics, allocations[0].slurm.partition]).toEqual([[], 'batch_3']);
  });

  it.each([
    [{}, []],
    [{ backend: { decode_environment: { MORE: '1' } } }, ['eval-differs']],
  ])('takes an eval recipe for an eval, and compares the two (%#)', async (changes, codes) => {
    const entry = { ...setting('EVAL_CONFIG_FILE=recipes/r1/eval.yaml'), 'conc-list': [16] };
    const { allocations, diagnostics, verified } = await importFiles(
      { 'r1/a.yaml': withConc(legacy()), 'r1/eval.yaml': legacy({ name: 'twin', ...changes }) },
      { master: master([entry]) },
    );
    expect(allocations.map(({ stages }) => stages)).toMatchObject([
      [{ kind: 'fixedSeq' }],
      [{ suite: 'gsm8k', conc: [16] }],
    ]);
    expect(diagnostics.map(({ code }) => code)).toEqual(['eval-twin', ...codes]);
    expect(verified).toHaveLength(1 - codes.length);
  });
});

describe('the keys of a master config', () => {
  const under = (key, points, changes = {}) => ({ [key]: master(points, changes)['r1-key'] });
  const elsewhere = merge(point, { prefill: { 'additional-settings': ['CONFIG_FILE=recipes/other/b.yaml'] } });
  const files = { 'r1/a.yaml': legacy(), 'r1/unnamed.yaml': legacy({ name: 'unnamed' }) };
  const configs = {
    ...under('dsr1-fp8-h200-dynamo-sglang', [point, elsewhere]),
    ...under('far', [elsewhere]),
    ...under('bash', [{ tp: 8, 'conc-list': [4] }], { multinode: false }),
  };

  it('are counted by what kept them out', async () => {
    const { imported, diagnostics } = await importFiles(files, { master: configs });
    expect(summaryOf(imported, 2, 'out')).toContain(
      'Master keys: 1 of 3 imported, 1 of them in part. Not imported:\n' +
        '  1 name recipes that are not among these\n  1 on one node name no recipe\n',
    );
    expect(messages(diagnostics)).toEqual([
      expect.stringMatching(/^unmatched: .* 1 imported without labels/),
      expect.stringMatching(/^keys-not-imported: .* dsr1-fp8-h200-dynamo-sglang \(in part\), far$/),
      expect.stringMatching(/^keys-not-imported: .* bash$/),
      expect.stringMatching(/^borrowed-key: /),
    ]);
  });

  it('can be all that is imported', async () => {
    const { imported } = await importFiles(files, { master: configs, onlyNamed: true });
    expect(imported.benchmarks.map(({ source }) => source.recipe.name)).toEqual(['pd']);
  });

  it('are in part if no variant is tuned for a point, and a role with no workers gets its entry', async () => {
    const base = schema2({ model: undefined, benchmark: undefined, roles: { agg: { workers: undefined } } });
    const bundle = { base, zip_override_load: { benchmark: { env: { CONC: ['4', '6'] } } } };
    const points = [{ tp: 8, 'conc-list': [4, 8], 'srt-recipe': 'a.yaml' }];
    const { allocations, diagnostics } = await importFiles(
      { 'a.yaml': bundle },
      { master: master(points, { multinode: false }) },
    );
    expect(allocations).toMatchObject([{ stages: [{ conc: [4] }], deployment: { roles: [{ workers: 1, gpus: 8 }] } }]);
    expect(messages(diagnostics)).toEqual([
      expect.stringMatching(/^unmatched: .* 1 left out, as fragments/),
      expect.stringMatching(/^keys-not-imported: .* no variant .* r1-key \(in part\)$/),
    ]);
  });
});
