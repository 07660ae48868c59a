import { expect, test } from 'vitest';
import { cases, diagnose, on, sglang, trtllm, vllm } from './support.js';

const nightly = sglang.image('lmsysorg/sglang:nightly-dev-20260818-c0b6474b');
const release = (version) => sglang.image(`lmsysorg/sglang:v${version}`);
const messages = (benchmark, catalogues) =>
  diagnose(benchmark, catalogues)
    .filter(({ severity }) => severity !== 'note')
    .map(({ message }) => message);
const tokenMode = { SGLANG_SIMULATE_ACC_TOKEN_MODE: 'real-draft-token' };

cases(
  [
    'a vLLM too old for the flag that names its GPUs',
    'warning unknown-flag',
    vllm.image('vllm/vllm-openai:v0.21.0').engine('vllm', { set_visible_devices: false }),
    vllm.image('vllm/vllm-openai:v0.21.0'),
  ],
  [
    'a misspelt flag',
    'warning unknown-flag',
    sglang.flags({ 'mem-fracton-static': 0.8 }),
    sglang.flags({ 'mem-fraction': 0.8 }),
  ],
  [
    'a flag that never reaches the engine',
    'warning unknown-flag',
    sglang.flags({ nonsense: true }),
    sglang.flags({ nonsense: false }),
  ],
  [
    'a misspelling in a nightly',
    'warning unknown-flag',
    nightly.flags({ 'mem-fracton-static': 0.8 }),
    nightly.flags({ 'brand-new-kernel': 1 }),
  ],
  [
    'a flag of the next release, unless the tag is dated',
    'warning unknown-flag',
    release('0.5.14').flags({ 'enable-linear-replayssm': true }),
    release('0.5.14-20260701').flags({ 'enable-linear-replayssm': true }),
  ],
  [
    "Dynamo's flag without Dynamo",
    'warning unknown-flag',
    vllm.flags({ 'dyn-reasoning-parser': 'x' }),
    vllm.flags({ 'dyn-reasoning-parser': 'x' }).frontend('dynamo'),
  ],
  [
    "an alias's image",
    'warning unknown-flag',
    on('sglang', 'stable', { imageAliases: { stable: 'lmsysorg/sglang:v0.5.14' } }).flags({ nonsense: 1 }),
    trtllm.flags({ nonsense: 1 }),
  ],
  [
    'a choice that is not offered',
    'warning flag-value',
    sglang.flags({ 'kv-cache-dtype': 'fp8' }),
    nightly.flags({ 'kv-cache-dtype': 'fp8' }),
  ],
  [
    'a fraction for a count',
    'warning flag-value',
    sglang.flags({ 'page-size': 1.5 }),
    sglang.flags({ 'page-size': '64' }),
  ],
  [
    'a value left out',
    'warning flag-value',
    vllm.flags({ 'max-num-seqs': true }),
    vllm.flags({ 'max-num-batched-tokens': '16k' }),
  ],
  [
    'several values for one',
    'warning flag-value',
    sglang.flags({ 'cuda-graph-max-bs': [64, 128] }),
    sglang.flags({ 'cuda-graph-max-bs': [64] }),
  ],
  [
    '"false" as text',
    'error flag-value',
    vllm.flags({ 'enforce-eager': 'false' }),
    vllm.flags({ 'enforce-eager': false }),
  ],
  [
    'Python where JSON belongs',
    'error invalid-json',
    vllm.flags({ 'compilation-config': "{'mode': 0}" }),
    vllm.flags({ 'kv-transfer-config': '{"kv_buffer_size": 80g}', 'chat-template': '{{ messages }}' }),
  ],
  [
    'a dotted key beside its object',
    'warning lost-json',
    vllm.flags({ 'compilation-config': { mode: 0 }, 'compilation_config.backend': 'eager' }),
    vllm.flags({ 'compilation-config.mode': 0, 'compilation-config.backend': 'eager' }),
  ],
  [
    'a variable of a later release',
    'warning unread-variable',
    release('0.5.14').env(tokenMode),
    release('0.5.15').env(tokenMode),
  ],
  [
    'a misspelt variable',
    'warning unread-variable',
    sglang.env({ SGLANG_USE_AITR: 1 }),
    sglang.env({ SGLANG_READ_BY_OUR_PATCH: 1 }),
  ],
  [
    'a variable that nothing expands',
    'warning unexpanded-variable',
    sglang.env({ LD_LIBRARY_PATH: '/opt:$LD_LIBRARY_PATH' }),
    sglang.env({ PRICE: '$5' }),
  ],
);

test('says what to write instead, or when a flag came or went', () => {
  expect([
    ...messages(sglang.flags({ 'mem-fracton-static': 0.8 })),
    ...messages(sglang.flags({ 'disable-cuda': true })),
    ...messages(release('0.5.20').flags({ 'cuda-graph-bs': [64] })),
    ...messages(release('0.5.12').flags({ 'cuda-graph-bs-decode': [64] })),
    ...messages(release('0.5.14').env(tokenMode)),
  ]).toMatchInlineSnapshot(`
    [
      "sglang 0.5.16 has no flag mem-fracton-static. Did you mean mem-fraction-static?",
      "sglang 0.5.16 has no flag disable-cuda. Write out one of disable-cuda-graph, disable-cuda-graph-padding.",
      "sglang 0.5.20 has no flag cuda-graph-bs. It was removed in 0.5.20. Write out one of cuda-graph-bs-decode, cuda-graph-bs-prefill.",
      "sglang 0.5.12 has no flag cuda-graph-bs-decode. It was added in 0.5.14. Remove it, or use an image that has it.",
      "sglang 0.5.14 does not read SGLANG_SIMULATE_ACC_TOKEN_MODE. It was added in 0.5.15. Remove it, or use an image that reads it.",
    ]
  `);
});

test('points at the line that set the flag', () => {
  const [{ place }] = diagnose(sglang.flags({ mem_fracton_static: 0.8 }));
  expect(place.file).toMatch(/flags\.test\.ts$/);
});

test("a saved catalogue takes the place of a nightly's note", () => {
  const benchmark = nightly.flags({ 'brand-new-kernel': 1, 'page-size': 64 });
  const names = ['served-model-name', 'tp-size', 'context-length', 'disable-radix-cache', 'brand-new-kernel'];
  const catalogue = {
    version: 1,
    image: 'lmsysorg/sglang:nightly-dev-20260818-c0b6474b',
    flags: names.map((name) => ({ name, type: 'any' })),
  };
  const codes = (catalogues) => diagnose(benchmark.eval('gsm8k'), catalogues).map(({ code }) => code);
  expect(codes([{ ...catalogue, image: 'another' }])).toEqual(['unchecked-flags']);
  expect(codes([catalogue])).toEqual(['unknown-flag']);
  expect(messages(benchmark, [catalogue])[0]).toContain('has no flag page-size');
});
