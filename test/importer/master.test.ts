import { describe, expect, it } from 'vitest';
import { merge } from '../../dsl/data.js';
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
      'unmatched',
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
