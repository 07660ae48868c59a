import { dep8, tep8, tp, tp4, tp8 } from 'benchsmith';
import { expect, test } from 'vitest';
import { cases, diagnose, model, on, pair, sglang, trtllm, vllm } from './support.js';

const blocky = { ...model, expertWidth: 1536, quantBlock: 128 };
const quantised = sglang.model(blocky);
const split = sglang.disagg(pair);

cases(
  [
    "SGLang's DEP8 copied into vLLM",
    'error world-size',
    vllm.agg(dep8).flags({ 'tensor-parallel-size': 8 }),
    vllm.agg(dep8),
  ],
  ['spare GPUs', 'warning world-size', sglang.agg(tp4).role('agg', { gpus: 8 }), sglang.role('agg', { gpus: 8 })],
  ['copies without DP attention', 'error world-size', sglang.flags({ dp: 2 }), sglang.flags({ dp: 1 })],
  [
    'a smaller raw size',
    'warning world-size',
    trtllm.flags({ tensor_parallel_size: 4 }),
    trtllm.flags({ tensor_parallel_size: 8 }),
  ],
  [
    'EP that is never passed',
    'error layout-contradicted',
    sglang.agg(tep8).flags({ 'expert-parallel-size': undefined }),
    sglang.agg(tep8),
  ],
  [
    'an all-to-all backend that forces EP',
    'error layout-contradicted',
    sglang.flags({ 'moe-a2a-backend': 'deepep' }),
    sglang.agg(tep8).flags({ 'moe-a2a-backend': 'deepep' }),
  ],
  [
    'DP attention at dp 1',
    'error layout-contradicted',
    sglang.agg(dep8).flags({ 'dp-size': 1 }),
    sglang.agg(dep8).flags({ 'dp-size': 8 }),
  ],
  [
    'a dp that does not divide',
    'error indivisible-layout',
    sglang.agg(tp8.dpAttention(3)),
    sglang.agg(tp8.dpAttention(4)),
  ],
  ['an ep that does not divide', 'warning indivisible-layout', sglang.agg(tp8.ep(3)), sglang.agg(tp8.ep(4))],
  ['heads that do not divide', 'error model-shape', sglang.agg(tp(64)), sglang.agg(tp(64).dpAttention(2))],
  ['a shard that splits a block', 'error model-shape', quantised, [quantised.agg(tep8), quantised.agg(tp4)]],
  ['the same in vLLM', 'error model-shape', vllm.model(blocky), vllm.model(blocky).agg(tp4)],
  ...[
    ['vLLM', vllm.image('vllm/vllm-openai:v0.29.0')],
    ['SGLang', sglang.image('lmsysorg/sglang:v1.0.1')],
    [
      'SGLang on AMD',
      on('sglang', 'lmsysorg/sglang:v0.5.16-rocm720-mi35x', { gpu: { type: 'mi355x', vendor: 'amd' } }),
    ],
  ].map(([name, sound]) => [`a block that ${name} may adapt`, 'warning model-shape', sound.model(blocky), sound]),
  [
    'two KV types',
    'error kv-mismatch',
    split.flags('prefill', { 'kv-cache-dtype': 'fp8_e4m3' }).flags('decode', { kv_cache_dtype: 'bf16' }),
    split.flags('prefill', { 'kv-cache-dtype': 'fp8_e4m3' }),
  ],
  [
    'two page sizes',
    'error kv-mismatch',
    split.flags({ 'page-size': 64 }).flags('decode', { 'page-size': 256 }),
    split.flags({ 'page-size': 64 }).flags('decode', { 'page-size': '64' }),
  ],
);

test('says when a model lacks the facts for its shape to be checked', () => {
  const notes = (benchmark) => diagnose(benchmark).filter(({ code }) => code === 'model-shape');
  expect(notes(sglang.model({ ...model, attentionHeads: undefined }))).toMatchObject([{ severity: 'note' }]);
  expect(notes(sglang)).toEqual([]);
});

test("TensorRT-LLM reads a KV cache's type in either case", () => {
  const typed = (dtype) => ({ kv_cache_config: { dtype } });
  const mixed = trtllm.disagg(pair).flags('prefill', typed('FP8')).flags('decode', typed('fp8'));
  expect(diagnose(mixed).map(({ code }) => code)).not.toContain('kv-mismatch');
});
