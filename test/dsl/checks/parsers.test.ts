import { expect, test } from 'vitest';
import { cases, diagnose, sglang, vllm } from './support.js';

const nightly = vllm.image('vllm/vllm-openai:nightly-0123abc');
const dynamo = (version, flags) =>
  vllm.frontend('dynamo', { dynamo: version ? { version } : { install: false }, flags });
const router = (flags, version) => vllm.frontend('vllm-router', { flags, version });
const unknown = 'warning unknown-flag';

cases(
  [
    "an API server's flag on a Dynamo worker",
    unknown,
    dynamo('1.3.1').flags({ 'enable-prompt-tokens-details': true }),
    [
      dynamo('1.3.1').flags({ 'reasoning-parser': 'qwen3' }),
      vllm.name('b').flags({ 'enable-prompt-tokens-details': true }),
    ],
  ],
  [
    "a worker's flag of a later Dynamo",
    unknown,
    dynamo('1.3.1').flags({ 'router-mode': 'kv' }),
    dynamo('1.5.1').flags({ 'router-mode': 'kv' }),
  ],
  [
    "a flag of Dynamo's worker for another engine",
    unknown,
    sglang.frontend('dynamo').flags({ 'benchmark-mode': 'agg' }),
    dynamo('1.3.1').flags({ 'benchmark-mode': 'agg' }),
  ],
  [
    'a frontend flag that was removed, unless the build may have it',
    unknown,
    dynamo('1.5.0', { 'router-reset-states': true }),
    ['1.4.0rc1', undefined].map((version, at) => dynamo(version, { 'router-reset-states': true }).name(`b${at}`)),
  ],
  [
    'underscores that nothing rewrites',
    unknown,
    dynamo('1.3.1', { router_mode: 'kv' }),
    router({ cache_threshold: 0.5 }),
  ],
  [
    "an engine's flag on the frontend, unless its chat processor takes it",
    unknown,
    dynamo('1.3.1', { 'tool-call-parser': 'x' }),
    dynamo('1.3.1', { 'tool-call-parser': 'x', 'dyn-chat-processor': 'vllm' }),
  ],
  [
    'a family of flags',
    unknown,
    dynamo('1.3.1', { 'ais-backend': 'vllm' }),
    dynamo('1.6.1', { 'ais-backend': 'vllm' }),
  ],
  [
    "another router's policy",
    'warning flag-value',
    sglang.frontend('sglang-router', { flags: { policy: 'round-robin' } }),
    sglang.frontend('sglang-router', { flags: { policy: 'round_robin' } }),
  ],
  [
    'a policy of a later router',
    'warning flag-value',
    router({ policy: 'kv_aware' }, '0.1.14'),
    router({ policy: 'kv_aware' }),
  ],
  [
    'a field given as a flag',
    unknown,
    nightly.flags({ 'cudagraph-mode': 'NONE' }),
    nightly.flags({ 'brand-new-kernel': 1 }),
  ],
  [
    'a field that the class lacks',
    unknown,
    vllm.flags({ 'compilation-config': { pass_config: { nonsense: true } } }),
    [
      vllm.flags({ 'compilation-config': { inductor_compile_config: { nonsense: true } } }),
      nightly.name('b').flags({ 'compilation-config': { pass_config: { nonsense: true } } }),
    ],
  ],
  [
    "a field's choice",
    'warning flag-value',
    vllm.flags({ 'kv-transfer-config': { kv_load_failure_policy: 'retry' } }),
    vllm.flags({ 'kv-transfer-config': { kv_load_failure_policy: 'fail' } }),
  ],
  [
    'a word for a number',
    'warning variable-value',
    vllm.env({ VLLM_USE_DEEP_GEMM: 'true' }),
    vllm.env({ VLLM_USE_DEEP_GEMM: 1 }),
  ],
  [
    'a unit that is not read',
    'warning variable-value',
    sglang.env({ SGLANG_DISAGGREGATION_WAITING_TIMEOUT: '30m' }),
    sglang.env({ SGLANG_DISAGGREGATION_WAITING_TIMEOUT: 1800 }),
  ],
);

test('says where a setting belongs', () => {
  const benchmarks = [
    vllm.flags({ 'window-size': 100 }),
    vllm.flags({ 'eplb-config': { enable_eplb: true } }),
    nightly.flags({ 'eplb-config': { window_sise: 100 } }),
    dynamo('1.5.0', { 'router-reset-states': true }),
  ];
  const warnings = benchmarks.flatMap((each) => diagnose(each)).filter(({ severity }) => severity === 'warning');
  expect(warnings.map(({ message }) => message)).toEqual([
    'vllm 0.25.1 has no flag window-size. Set window_size inside eplb-config.',
    'vllm 0.25.1 has no field enable_eplb in eplb-config. Set the flag enable-eplb instead.',
    'vllm has no field window_sise in eplb-config. Did you mean window_size?',
    'dynamo-frontend 1.5.0 has no flag router-reset-states. It was removed in 1.4.0. Remove it, or use a release that has it.',
  ]);
});
