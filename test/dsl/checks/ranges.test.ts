import { expect, test } from 'vitest';
import { cases, diagnose, on, sglang, trtllm, vllm } from './support.js';

const nightly = vllm.image('vllm/vllm-openai:nightly-0123abc');
const atom = on('atom', 'rocm/atom:0.1.3', { gpu: { type: 'mi355x', vendor: 'amd' } });
const aiter = on('sglang', 'lmsysorg/sglang:v0.5.16-rocm720-mi35x', { gpu: { type: 'mi355x', vendor: 'amd' } }).flags({
  'attention-backend': 'aiter',
});
const buffer = (mode, tokens) =>
  sglang
    .flags({ 'moe-a2a-backend': 'deepep', 'deepep-mode': mode, 'ep-size': 8 })
    .env({ SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK: tokens });

cases(
  [
    'an abbreviated share',
    'error out-of-range',
    sglang.flags({ mem_fraction: '70' }),
    sglang.flags({ mem_fraction: 1 }),
  ],
  ['an open end', 'error out-of-range', vllm.flags({ watermark: 1 }), vllm.flags({ watermark: 0 })],
  [
    'a bound of no known release',
    'warning out-of-range',
    nightly.flags({ 'block-size': 0 }),
    nightly.flags({ 'max-logprobs': -1 }),
  ],
  ['a share, in any build', 'error out-of-range', nightly.flags({ 'gpu-memory-utilization': 90 }), nightly],
  [
    'a bound that came with a release',
    'error out-of-range',
    vllm.image('vllm/vllm-openai:v0.32.0').flags({ 'max-num-scheduled-tokens': 0 }),
    vllm.image('vllm/vllm-openai:v0.31.0').flags({ 'max-num-scheduled-tokens': 0 }),
  ],
  [
    'a field, in JSON text',
    'error out-of-range',
    vllm.flags({ 'eplb-config': '{"step_interval": 0}' }),
    vllm.flags({ 'eplb-config': '{"step_interval": 1}', 'additional-config': { step_interval: 0 } }),
  ],
  [
    "a key of TensorRT-LLM's file",
    'error out-of-range',
    trtllm.flags({ kv_cache_config: { free_gpu_memory_fraction: 80 } }),
    trtllm.flags({ kv_cache_config: { free_gpu_memory_fraction: 0.8 } }),
  ],
  ['a share in ATOM', 'error out-of-range', atom.flags({ 'gpu-memory-utilization': 9 }), atom],
  [
    'a little over the whole, which ATOM cuts to what is free',
    'warning out-of-range',
    atom.flags({ 'gpu-memory-utilization': 1.02 }),
    atom,
  ],
  [
    'a little over the whole, which SGLang scales down for AITER',
    'warning out-of-range',
    aiter.flags({ 'mem-fraction-static': 1.05 }),
    aiter,
  ],
  [
    'the same with no such scaling',
    'error out-of-range',
    sglang.flags({ 'mem-fraction-static': 1.05 }),
    trtllm.flags({ kv_cache_config: { max_util_for_resume: 0 } }),
  ],
);

test('a variable is held to its bound only where the engine uses it', () => {
  const codes = (benchmark) => diagnose(benchmark).map(({ code }) => code);
  for (const mode of ['low_latency', 'normal', 'auto']) expect(codes(buffer(mode, 2048))).toContain('out-of-range');
  const unused = buffer('auto', 2048).flags({ 'moe-a2a-backend': 'none' });
  expect([buffer('low_latency', 1024), unused].flatMap(codes)).not.toContain('out-of-range');
});

test('offers the share that a percentage stands for', () => {
  expect(diagnose(vllm.flags({ 'gpu-memory-utilization': 95 })).map(({ message }) => message)).toContain(
    "agg's gpu-memory-utilization is 95, and vLLM needs it above 0 and at most 1. For 95%, write 0.95.",
  );
});
