import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { RoleIntent } from '../../../dsl/engines/engine.js';
import { engines } from '../../../dsl/engines/index.js';
import { gpusOf, oneGpu } from '../../../dsl/engines/lowering.js';
import { dep8, dwdp, type Layout, tep8, tp, tp4, tp8 } from '../../../dsl/index.js';
import { Problem } from '../../../dsl/problem.js';
import type { EngineName } from '../../../dsl/schema/deployment.js';
import { allocationOf, serving } from '../../support/deployments.js';

const gpuEngines = ['sglang', 'vllm', 'trtllm', 'atom'] as const;
const layoutOf = ({ shape: { workers, ...layout } }: Layout) => layout;
const lower = (engine: EngineName, intent: Partial<RoleIntent>) =>
  engines[engine].lower({ role: 'agg', layout: layoutOf(tp8), frontend: 'dynamo', ...intent });
const flagsOf = (benchmark: Parameters<typeof allocationOf>[0]) => allocationOf(benchmark).deployment.roles[0]!.flags;

describe('layouts', () => {
  const trt = (tensor: number, expert: number) => ({ tensor_parallel_size: tensor, moe_expert_parallel_size: expert });

  test.each([
    ['sglang', tp8, { 'tp-size': 8 }],
    ['sglang', dep8, { 'tp-size': 8, 'ep-size': 8, 'dp-size': 8, 'enable-dp-attention': true }],
    ['sglang', tp8.pp(2).dcp(4), { 'tp-size': 8, 'pp-size': 2, 'dcp-size': 4 }],
    ['sglang', tp4.pcp(2), { 'tp-size': 8, 'attn-cp-size': 2, 'enable-prefill-cp': true, 'cp-strategy': 'zigzag' }],
    ['sglang', dwdp(4), { 'tp-size': 4, 'dwdp-size': 4 }],
    ['vllm', tep8, { 'tensor-parallel-size': 8, 'enable-expert-parallel': true }],
    ['vllm', dep8, { 'tensor-parallel-size': 1, 'data-parallel-size': 8, 'enable-expert-parallel': true }],
    [
      'vllm',
      tp8.dpAttention(2).pp(2),
      { 'tensor-parallel-size': 4, 'data-parallel-size': 2, 'pipeline-parallel-size': 2 },
    ],
    [
      'vllm',
      tp4.dcp(2).pcp(2),
      { 'tensor-parallel-size': 4, 'decode-context-parallel-size': 2, 'prefill-context-parallel-size': 2 },
    ],
    ['trtllm', dep8, { ...trt(8, 8), enable_attention_dp: true }],
    ['trtllm', tp8.dcp(2), { ...trt(4, 1), context_parallel_size: 2, cp_config: { cp_type: 'HELIX' } }],
    ['trtllm', dwdp(4), { ...trt(4, 1), enable_attention_dp: true, dwdp_config: { dwdp_size: 4, num_groups: 1 } }],
    ['atom', dep8, { 'enable-expert-parallel': true, 'enable-dp-attention': true }],
  ] as const)('%s lowers case %#', (engine, layout, flags) => {
    expect(lower(engine, { layout: layoutOf(layout) }).flags).toEqual(flags);
  });

  test.each(gpuEngines)('%s either refuses a layout or reads back the same one', (engine) => {
    const size = fc.constantFrom(1, 1, 1, 2, 4);
    const shapes = fc.record({ tp: fc.constantFrom(4, 8, 16), pp: size, dcp: size, pcp: size });
    let lowered = 0;
    const property = fc.property(shapes, fc.boolean(), fc.boolean(), (shape, experts, replicas) => {
      const layout = { ...oneGpu, ...shape, ep: experts ? shape.tp : 1, dp: replicas ? shape.tp : 1 };
      let settings;
      try {
        settings = lower(engine, { layout });
      } catch (error) {
        return void expect(error).toBeInstanceOf(Problem);
      }
      lowered += 1;
      const gpus = gpusOf(layout);
      expect(engines[engine].read({ ...settings, gpus })).toMatchObject({ layout, worldSize: gpus });
    });
    fc.assert(property, { seed: 5, numRuns: 200 });
    expect(lowered).toBeGreaterThan(20);
  });

  test.each(['sglang', 'trtllm'] as const)('%s reads DWDP back', (engine) => {
    const layout = layoutOf(dwdp(4));
    expect(engines[engine].read({ ...lower(engine, { layout }), gpus: 4 })).toMatchObject({ layout, worldSize: 4 });
  });

  test.each([
    ['vllm', tp8.ep(4), 'vLLM has no ep 4 within 8 ranks. Make ep 1 or 8.'],
    ['vllm', tp8.dpAttention(3), 'Use a dp that divides 8.'],
    ['vllm', dwdp(4), 'vLLM has no setting for dwdp 4.'],
    ['trtllm', tp8.dpAttention(2), 'Make dp 1 or 8.'],
    ['atom', tp8.pp(2), 'ATOM has no setting for pp 2.'],
    ['llamacpp', tp(2), 'llama.cpp has no setting for tp 2.'],
  ] as const)('%s refuses case %#', (engine, layout, message) => {
    expect(() => lower(engine, { layout: layoutOf(layout) })).toThrow(message);
  });

  test('SGLang is read as it behaves, under any spelling', () => {
    const read = (flags: object) => engines.sglang.read({ flags: { ...flags }, env: {}, gpus: 8 });
    expect(read({ tensor_parallel_size: '8', 'moe-a2a-backend': 'deepep' }).layout).toMatchObject({ tp: 8, ep: 8 });
    expect(read({ tp: 4, 'data-parallel-size': 2, 'max-running-requests': 10 })).toMatchObject({
      layout: { tp: 4, dp: 1 },
      worldSize: 8,
      admission: 20,
    });
    expect(read({ 'speculative-algo': 'NEXTN' }).speculation).toMatchObject({ label: 'mtp' });
    expect(read({ 'speculative-num-steps': 3 }).speculation).toBeUndefined();
  });
});

describe('speculation', () => {
  const mtp = { method: 'mtp', steps: 3 } as const;

  test.each([
    ['sglang', { 'speculative-algorithm': 'EAGLE', 'speculative-num-steps': 3, 'speculative-num-draft-tokens': 4 }],
    ['vllm', { 'speculative-config': { method: 'mtp', num_speculative_tokens: 3 } }],
    ['trtllm', { speculative_config: { decoding_type: 'MTP', num_nextn_predict_layers: 3 } }],
    ['atom', { method: 'mtp', 'num-speculative-tokens': 3 }],
  ] as const)('%s lowers MTP', (engine, flags) => {
    expect(lower(engine, { speculation: mtp }).flags).toMatchObject(flags);
  });

  test.each(['sglang', 'vllm', 'trtllm'] as const)('%s labels draft heads and draft models apart', (engine) => {
    for (const [method, label] of [
      ['eagle3', 'mtp'],
      ['draft', 'draft_model'],
    ] as const) {
      const settings = lower(engine, { speculation: { method, steps: 2, draftModel: 'org/draft' } });
      expect(JSON.stringify(settings.flags)).toContain('org/draft');
      expect(engines[engine].read({ ...settings, gpus: 8 }).speculation).toEqual({ label, steps: 2 });
    }
    expect(() => lower(engine, { speculation: { method: 'draft', steps: 2 } })).toThrow('Give it a draftModel.');
  });

  test.each(gpuEngines)('%s simulates acceptance, but never for an eval', (name) => {
    const engine = engines[name];
    const simulated = lower(name, { speculation: mtp, acceptance: 2.49, context: 9000 });
    expect(engine.read({ ...simulated, gpus: 8 }).acceptance).toBe(2.49);
    const { flags, env } = lower(name, { speculation: mtp, context: 9472 });
    expect(engine.forEval(simulated, 9472)).toEqual({ flags, env });
    expect(engine.forEval({ flags, env }, 100)).toEqual({ flags, env });
  });

  test('TensorRT-LLM is told of accepted drafts, which leave out the verified token', () => {
    expect(lower('trtllm', { acceptance: 2.49 }).env).toEqual({ TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS: '1.49' });
  });

  test("an eval drops the user's own spellings too", () => {
    const config = '{"method":"mtp","rejection_sample_method":"synthetic","synthetic_acceptance_length":2}';
    expect(engines.vllm.forEval({ flags: { speculative_config: config }, env: {} }, 1).flags).toEqual({
      speculative_config: { method: 'mtp' },
    });
    const forEval = (algorithm: string) =>
      engines.sglang.forEval({ flags: { ep_dispatch_algorithm: algorithm }, env: {} }, 1).flags;
    expect([forEval('fake'), forEval('static')]).toEqual([{}, { ep_dispatch_algorithm: 'static' }]);
  });
});

describe('KV transfer and offload', () => {
  test.each([
    ['sglang', ['nixl', 'mooncake', 'mori']],
    ['vllm', ['nixl', 'mooncake', 'mori']],
    ['trtllm', ['nixl', 'mooncake', 'ucx']],
  ] as const)('%s reads back each transfer', (engine, transfers) => {
    const readBack = transfers.map(
      (transfer) => engines[engine].read({ ...lower(engine, { role: 'prefill', transfer }), gpus: 8 }).transfer,
    );
    expect(readBack).toEqual(transfers);
  });

  test('a transfer that the engine lacks is refused with those that it has', () => {
    expect(() => lower('sglang', { role: 'decode', transfer: 'ucx' })).toThrow('Use nixl or mooncake or mori.');
    expect(() => lower('atom', { role: 'decode', transfer: 'nixl' })).toThrow('Use mooncake.');
  });

  // 16 ranks on nodes of 4, so each has a quarter of 1000 GB, which is 232.8 GiB.
  const offloading = (engine: EngineName, backend: string, more: Partial<RoleIntent> = {}) => {
    const offload = { backend, utilization: 0.8, dramGb: 1000 } as RoleIntent['offload'];
    return JSON.stringify(lower(engine, { layout: layoutOf(tp(16).dpAttention()), gpusPerNode: 4, offload, ...more }));
  };

  test.each([
    ['sglang', 'hicache', '"hicache-size":250}'],
    ['vllm', 'vllm-simple', '"cpu_bytes_to_use_per_rank":250000000000}'],
    ['vllm', 'native', '"cpu_bytes_to_use":250000000000}'],
    ['vllm', 'mooncake', '"global_segment_size":"232GB"'],
    ['vllm', 'lmcache', '"LMCACHE_MAX_LOCAL_CPU_SIZE":"232.8"'],
    ['trtllm', 'native', '"host_cache_size":250000000000}'],
    ['atom', 'lmcache', '"LMCACHE_MAX_LOCAL_CPU_SIZE":"232.8"'],
  ] as const)("%s with %s gives each of a node's ranks its share, except on decode", (engine, backend, size) => {
    expect(offloading(engine, backend)).toContain(size);
    expect(offloading(engine, backend, { role: 'decode' })).not.toContain(size);
  });

  test('vLLM prefill keeps its transfer beside the offload', () => {
    expect(offloading('vllm', 'vllm-simple', { role: 'prefill' })).toMatch(/MultiConnector.*NixlConnector.*SimpleCPU/);
  });

  test('a backend of another engine, or a budget too small to share, is refused', () => {
    expect(() => offloading('sglang', 'lmcache')).toThrow('SGLang has no lmcache offload backend. Use hicache.');
    const offload = { backend: 'hicache', utilization: 0.01, dramGb: 3 } as const;
    expect(() => offloading('sglang', 'hicache', { offload })).toThrow('Raise the utilization.');
  });
});

describe('merged flags', () => {
  test('turning off a flag that defaults to on really turns it off', () => {
    const flags = flagsOf(serving('vllm', [tp8]).flags({ 'enable-chunked-prefill': false, 'enforce-eager': false }));
    expect(flags).toMatchObject({ 'no-enable-prefix-caching': true, 'no-enable-chunked-prefill': true });
    expect(flags).not.toHaveProperty('no-enforce-eager');
    expect(flagsOf(serving('atom', [tp8]))).toHaveProperty('no-enable_prefix_caching', true);
  });

  test("of a flag and its negation, the user's later one is kept", () => {
    const flags = flagsOf(serving('vllm', [tp8]).agentic().flags({ 'no-enable-prefix-caching': true }));
    expect(Object.keys(flags).filter((flag) => flag.includes('prefix'))).toEqual(['no-enable-prefix-caching']);
  });

  test('JSON flags merge by key over what was lowered', () => {
    const benchmark = serving('vllm', [tp8]).speculate({ method: 'mtp', steps: 1 });
    expect(flagsOf(benchmark.flags({ 'speculative-config': { enforce_eager: true } }))['speculative-config']).toEqual({
      method: 'mtp',
      num_speculative_tokens: 1,
      enforce_eager: true,
    });
  });

  test("llama.cpp's context is one request's, however many slots share the cache", () => {
    const flags = flagsOf(
      serving('llamacpp', [tp(1)])
        .context(500)
        .flags({ parallel: 8 }),
    );
    expect(flags).toEqual({ alias: 'org/m', parallel: 8, 'ctx-size': 4000, 'no-cache-prompt': true });
    expect(engines.llamacpp.read({ flags, env: {}, gpus: 1 })).toMatchObject({ context: 500, admission: 8 });
    expect(engines.llamacpp.forEval({ flags, env: {} }, 600).flags['ctx-size']).toBe(4800);
  });
});
