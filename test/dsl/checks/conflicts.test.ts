import { dep8, tp8 } from 'benchsmith';
import { expect, test } from 'vitest';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { cases, mtp, on, pair, sglang, trtllm, vllm } from './support.js';

const offloading = (engine, image, backend) =>
  on(engine, image, { dramMib: 2 ** 20 }).offload({ backend, utilization: 0.8 });
const hicache = offloading('sglang', 'lmsysorg/sglang:v0.5.16', 'hicache').waive('prefix-caching', 'needed');
const simple = offloading('vllm', 'vllm/vllm-openai:v0.25.1', 'vllm-simple');
const shorthand = vllm.flags({ 'spec-method': 'mtp', 'spec-tokens': 2 });

cases(
  [
    'hicache with no radix cache',
    'error offload-without-cache',
    sglang.flags({ 'enable-hierarchical-cache': true }),
    hicache,
  ],
  [
    "vLLM's offload with no prefix cache",
    'error offload-without-cache',
    simple.flags({ 'enable-prefix-caching': false }),
    simple.waive('prefix-caching', 'needed'),
  ],
  ['a flag in extraArgs', 'error extra-args', sglang.role('agg', { extraArgs: ['--tp-size', '4'] }), sglang],
  [
    "a size in TensorRT-LLM's extraArgs",
    'error extra-args',
    trtllm.role('agg', { extraArgs: ['--tp_size', '4'] }),
    trtllm.role('agg', { extraArgs: ['--log_level', 'info'] }),
  ],
  [
    'an underscore after a dot',
    'warning lost-json',
    vllm.flags({ 'compilation-config.cudagraph_mode': 'FULL' }),
    vllm.flags({ 'compilation-config.mode': 0 }),
  ],
  ['DCP over one rank', 'error indivisible-layout', vllm.agg(dep8.dcp(4)), vllm.agg(tp8.dcp(4))],
  ['DCP that does not divide', 'error indivisible-layout', sglang.agg(tp8.dcp(3)), sglang.agg(tp8.dcp(4))],
  [
    'speculation on prefill alone',
    'error speculation-off',
    vllm.disagg(pair).speculate({ ...mtp, roles: ['prefill'] }),
    vllm.disagg(pair).speculate(mtp),
  ],
  [
    "vLLM's shorthand for speculation",
    'error speculation-without-template',
    shorthand.fixedSeq(8192, 1024, { chatTemplate: false }),
    shorthand,
  ],
);

test.each([shorthand, vllm.flags({ 'speculative-config.method': 'mtp' })])('any spelling is labelled', (benchmark) => {
  expect(resolve(benchmark)[0].labels.specDecoding).toBe('mtp');
});
