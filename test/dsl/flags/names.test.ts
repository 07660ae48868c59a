import { expect, test } from 'vitest';
import { releasesOf } from '../../../dsl/flags/image-flags.js';
import { canonicalName } from '../../../dsl/flags/names.js';

test.each([
  ['sglang', 'tensor_parallel_size', 'tp-size'],
  ['sglang', 'tp', 'tp-size'],
  ['sglang', 'speculative-algo', 'speculative-algorithm'],
  ['sglang', 'speculative', 'speculative'],
  ['sglang', 'some_new_flag', 'some-new-flag'],
  ['sglang', 'constructor', 'constructor'],
  ['vllm', 'compilation_config.pass_config.fuse', 'compilation-config.pass_config.fuse'],
  ['vllm', 'no-enable-prefix-cach', 'no-enable-prefix-caching'],
  ['vllm', 'disable-prefix-caching', 'no-enable-prefix-caching'],
  ['trtllm', 'max_seq_len', 'max_seq_len'],
])('%s knows %s as %s', (engine, flag, name) => {
  expect(canonicalName(engine, flag)).toBe(name);
});

test.each([
  ['sglang', 'lmsysorg/sglang:v0.5.12.post1', ['0.5.12.post1']],
  ['sglang', `lmsysorg/sglang:v0.5.14-cu130@sha256:${'20'.repeat(32)}`, ['0.5.14']],
  ['sglang', 'lmsysorg/sglang-rocm:v0.5.15-rocm720-mi35x-20260713', ['0.5.15', '0.5.16']],
  ['sglang', '/images/lmsysorg+sglang+v0.5.14.sqsh', ['0.5.14']],
  ['vllm', 'registry.example:5000#vllm/vllm-openai-rocm:v0.27.1', ['0.27.1']],
  ['sglang', 'nvcr.io/nvidia/ai-dynamo/sglang-runtime:1.0.1', []],
  ['sglang', 'lab/server:v0.5.14', []],
  ['sglang', 'lmsysorg/sglang:v0.5.14rc1', []],
  ['vllm', 'vllm/vllm-openai:v9.9.9', []],
  ['vllm', 'vllm/vllm-openai:vllm-x86_64-cu13-0.25.1-7a33ba9', []],
])('the %s of %s is one of %j', (engine, image, releases) => {
  expect(releasesOf(engine, image)).toEqual(releases);
});
