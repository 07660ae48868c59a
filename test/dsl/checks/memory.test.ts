import { cluster, defineCluster, defineModel, dep4, dep8, models, tep8, tp1, tp2, tp4, tp8, tp16 } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { identityOf } from '../../../dsl/identity.js';
import { describeMemory } from '../../../dsl/memory/describe.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { diagnose } from './support.js';

const images = {
  sglang: 'lmsysorg/sglang:v0.5.16-cu130',
  vllm: 'vllm/vllm-openai:v0.25.1',
  trtllm: 'nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18',
  atom: 'rocm/atom:0.1.6',
};
const on = (site, model, engine, layout, flags = {}) =>
  cluster(site).model(model).engine(engine).image(images[engine]).agg(layout).flags(flags).fixedSeq(8192, 1024).conc(4);

const findings = (benchmark) => diagnose(benchmark).filter(({ code }) => /kv-pool|host-memory/.test(code));
const verdicts = (benchmark) => findings(benchmark).map(({ severity, code }) => `${severity} ${code}`);
const messageOf = (benchmark) => findings(benchmark)[0].message;
const allocationOf = (benchmark) => resolve(benchmark, 'recipes/case.ts')[0];
const memoryOf = (benchmark) => describeMemory(allocationOf(benchmark));

const share = (fraction) => ({ 'mem-fraction-static': fraction });
const llama = defineModel({
  ...{ id: 'org/dense-70b', prefix: 'dense', precision: 'bf16', attentionHeads: 64, kvHeads: 8 },
  nativeContext: 131_072,
  weights: { split: 141.1 },
  cache: { kind: 'heads', layers: 80, headSize: 128 },
});

describe('no-kv-pool', () => {
  test('shows the sum, and a layout that passes', () => {
    const benchmark = on('h100', 'dsv4', 'sglang', tp4, share(0.85));
    expect(findings(benchmark)).toMatchObject([{ severity: 'error', code: 'no-kv-pool' }]);
    expect(messageOf(benchmark)).toBe(
      'On each GPU, agg has at most 0.85 x 79.2 GiB - 200.5 GiB of weights = -133.2 GiB for its KV pool. Use the layout tep16.',
    );
    expect(verdicts(on('h100', 'dsv4', 'sglang', tp16.ep(16), share(0.85)))).toEqual([]);
  });

  test('gives the least fraction that passes', () => {
    const at = (fraction) => on('h200', 'dsr1-fp8', 'sglang', tp8, share(fraction));
    expect(verdicts(at(0.5))).toEqual(['error no-kv-pool']);
    expect(messageOf(at(0.5))).toContain('Raise mem-fraction-static to at least 0.6, or use the layout tp16.');
    expect([verdicts(at(0.59)), verdicts(at(0.6).conc(1))]).toEqual([['warning small-kv-pool'], []]);
  });

  test.for([
    ['vllm', {}],
    ['trtllm', { kv_cache_config: { free_gpu_memory_fraction: 0.95 } }],
    ['atom', {}],
  ])('%s: weights larger than the GPU', ([engine, flags]) => {
    expect(verdicts(on('mi300x', 'dsv4', engine, tp4, flags))).toEqual(['error no-kv-pool']);
    expect(verdicts(on('mi300x', 'dsv4', engine, tep8, flags))).toEqual([]);
  });

  test("TensorRT-LLM's fraction is of what the weights leave", () => {
    const flags = { kv_cache_config: { free_gpu_memory_fraction: 0.3 } };
    expect(verdicts(on('h200', 'dsr1-fp8', 'trtllm', tp8, flags))).toEqual([]);
  });

  test('vLLM needs room for one request of its context', () => {
    const benchmark = on('h100', llama, 'vllm', tp2);
    expect(verdicts(benchmark.context(131_072))).toEqual(['error no-kv-pool']);
    expect(messageOf(benchmark.context(131_072))).toContain('131072 tokens, which takes at least 10.0 GiB');
    expect(verdicts(benchmark.flags({ 'max-model-len': -1, 'gpu-memory-utilization': 0.95 }))).toEqual([]);
    expect(verdicts(on('h100', llama, 'vllm', tp4).context(131_072))).toEqual([]);
  });

  test('a pool that is given outright ignores the fraction', () => {
    const given = (size) =>
      on('h100', llama, 'vllm', tp4, { 'gpu-memory-utilization': 0.1, 'kv-cache-memory-bytes': size });
    expect(['20G', 1e8, '60G'].map((size) => verdicts(given(size)))).toEqual([
      [],
      ['error no-kv-pool'],
      ['warning small-kv-pool'],
    ]);
  });

  test('pipeline stages divide the weights, and DP attention repeats some', () => {
    expect(verdicts(on('h200', 'kimik3', 'vllm', tp8.pp(2)))).toEqual([]);
    expect(verdicts(on('h200', 'kimik3', 'vllm', tp16.ep(16).dpAttention()))).toEqual(['error no-kv-pool']);
  });

  test('each role is judged on its own hardware', () => {
    const hardware = { small: { gpu: { type: 'h100', vendor: 'nvidia', perNode: 8 } } };
    const benchmark = cluster('b200', { hardware })
      .model('dsr1-fp8')
      .engine('sglang')
      .image(images.sglang)
      .disagg({ prefill: tp8, decode: tp8 })
      .role('decode', { hardware: 'small' })
      .fixedSeq(1024, 1024)
      .conc(4);
    expect(findings(benchmark).map(({ message }) => message)).toEqual([expect.stringMatching(/^On each GPU, decode /)]);
  });

  const lab = (gpu) => defineCluster({ name: 'lab', gpu: { vendor: 'nvidia', perNode: 8, ...gpu } });
  test.for([
    ['weights on the host', on('h100', llama, 'vllm', tp1, { 'cpu-offload-gb': 100 })],
    ['weights quantised as they load', on('h200', llama, 'sglang', tp1, { quantization: 'fp8' })],
    ['fewer layers', on('h100', llama, 'vllm', tp1, { 'hf-overrides': { num_hidden_layers: 4 } })],
    ['another checkpoint', on('h100', { ...models['dsr1-fp8'], id: 'org/distilled' }, 'sglang', tp4)],
    ['another precision', on('h100', { ...models['dsr1-fp8'], precision: 'int2' }, 'sglang', tp4)],
    ['a model of unknown size', on('h100', 'kimik3.1', 'sglang', tp1)],
    ['a GPU of unknown size', on(lab({ type: 'next' }), 'dsv4', 'sglang', tp4)],
  ])('says nothing of %s', ([, benchmark]) => {
    expect(verdicts(benchmark)).toEqual([]);
    expect(memoryOf(benchmark).agg).toEqual({ notEstimated: expect.any(String) });
  });

  test('flags that change nothing do not hide it', () => {
    const flags = { quantization: 'fp8', 'cpu-offload-gb': 0 };
    expect(verdicts(on('h100', 'dsr1-fp8', 'sglang', tp4, flags))).toEqual(['error no-kv-pool']);
  });

  test("a cluster may give its GPUs' size, which changes no result's identity", () => {
    const [known, given] = [{}, { memoryGib: 93 }].map((size) =>
      on(lab({ type: 'h100', ...size }), 'dsr1-fp8', 'sglang', tp8, share(0.92)),
    );
    expect([verdicts(known), verdicts(given)]).toEqual([['error no-kv-pool'], []]);
    const [one, other] = [known, given].map(allocationOf);
    const shapeless = { ...other, model: defineModel({ id: one.model.id, prefix: 'dsr1', precision: 'fp8' }) };
    expect(identityOf(shapeless, other.stages[0]).id).toBe(identityOf(one, one.stages[0]).id);
  });
});

describe('small-kv-pool', () => {
  test.for([
    ['padded experts', on('h200', 'dsv4', 'sglang', tp8, share(0.88)), on('h200', 'dsv4', 'sglang', tep8, share(0.88))],
    [
      'weights that Hopper widens',
      on('h100', 'minimaxm3-fp8', 'vllm', dep8, { 'gpu-memory-utilization': 0.9 }),
      on('h100', 'minimaxm3-fp8', 'vllm', tep8),
    ],
    [
      'a load far above the pool',
      on('h200', 'dsr1-fp8', 'vllm', tp8).conc(512),
      on('h200', 'dsr1-fp8', 'vllm', dep8).conc(512),
    ],
    [
      'a cap under one request',
      on('h200', llama, 'sglang', tp8, { 'max-total-tokens': 8192 }),
      on('h200', llama, 'sglang', tp8, { 'max-total-tokens': 65_536 }),
    ],
  ])('%s', ([, faulty, nearMiss]) => {
    expect([verdicts(faulty), verdicts(nearMiss)]).toEqual([['warning small-kv-pool'], []]);
  });
});

describe('host-memory', () => {
  const hicache = (flags) =>
    on('b300-nv', 'glm5.2-nvfp4', 'sglang', tp8, { ...share(0.85), 'enable-hierarchical-cache': true, ...flags });
  const native = (size, layout = tp4) => on('h200', llama, 'vllm', layout, { 'kv-offloading-size': size });
  const trtllm = (bytes) => on('gb200', 'dsr1-nvfp4', 'trtllm', dep4, { kv_cache_config: { host_cache_size: bytes } });
  const offload = (utilization) => on('h200', llama, 'vllm', tp8).offload({ backend: 'mooncake', utilization });
  test.for([
    ['a ratio of the pool', hicache({}), hicache({ 'hicache-ratio': 1.5 })],
    ['a size for each rank', hicache({ 'hicache-size': 400 }), hicache({ 'hicache-size': 300 })],
    ['workers that share a node', native(800, tp4.workers(2)), native(800)],
    ["TensorRT-LLM's host cache", trtllm(250e9), trtllm(150e9)],
    ['all of the node', offload(1), offload(0.8)],
  ])('%s', ([, faulty, nearMiss]) => {
    expect([verdicts(faulty), verdicts(nearMiss)]).toEqual([['warning host-memory'], []]);
  });
});

describe('explain', () => {
  test('gives weights, pool, tokens and requests', () => {
    // 0.92 x 79.18 - 1.02 x 32.85 - 6 GiB, at 80 x 2 x 2 x 128 x 2 bytes a token.
    expect(memoryOf(on('h100', llama, 'vllm', tp4)).agg).toEqual({
      ...{ gpuGib: 79.18, weightsGib: 33.5, poolGib: 33.3, poolCeilingGib: 40, poolsPerWorker: 1 },
      ...{ tokensPerPool: expect.closeTo(436_950, -2), requestTokens: 9216, requestsPerWorker: 47 },
    });
  });

  test('counts a pool for each attention replica, and promises nothing', () => {
    const memory = memoryOf(on('h200', 'dsr1-fp8', 'vllm', dep8));
    expect(memory.agg.requestsPerWorker).toBe(8 * Math.floor(memory.agg.tokensPerPool / 9216));
    expect(JSON.stringify(memory)).not.toMatch(/\bfits?\b/);
  });

  test('linear states limit the requests', () => {
    const { agg } = memoryOf(on('b200', 'qwen3.5-fp8', 'sglang', tp4).fixedSeq(128, 128));
    expect(agg.requestsPerWorker).toBeLessThan(agg.tokensPerPool / 256 / 10);
  });

  test('counts padding only where kernels pad', () => {
    const weightsOn = (site) => memoryOf(on(site, 'dsv4-fp8', 'vllm', tp8, { quantization: 'deepseek_v4_fp8' })).agg;
    expect(['h200', 'b200'].map((site) => weightsOn(site).weightsGib)).toEqual([103.9, 136.5]);
  });

  test('gives no tokens where they have no one cost', () => {
    expect(memoryOf(on('b300', 'dsv4', 'vllm', dep8)).agg).not.toHaveProperty('tokensPerPool');
  });
});
