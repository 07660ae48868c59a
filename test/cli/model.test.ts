import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineModel, models } from 'benchsmith';
import { expect, onTestFinished, test, vi } from 'vitest';
import { model } from '../../cli/setup/model.js';
import { writeFiles } from '../support/sandbox.js';

/** Runs the command on a folder of these files, and evaluates the call that it prints. */
async function read(files: Record<string, unknown>, naming = {}, at = 'Some-Model') {
  const root = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const texts = Object.entries(files).map(([name, value]) => [
    join(at, name),
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  writeFiles(root, Object.fromEntries(texts));
  let source = '';
  const spies = [
    vi.spyOn(process.stdout, 'write').mockImplementation((text) => Boolean((source += text))),
    vi.spyOn(console, 'error').mockImplementation(() => undefined),
  ];
  await model(join(root, at), naming).finally(() => spies.forEach((spy) => spy.mockRestore()));
  const call = source.slice(source.indexOf('= defineModel(') + 1);
  return { source, ...new Function('defineModel', `return ${call}`)(defineModel) };
}

const dense = {
  architectures: ['LlamaForCausalLM'],
  ...{ num_hidden_layers: 32, hidden_size: 4096, intermediate_size: 14_336, vocab_size: 128_256 },
  ...{ num_attention_heads: 32, num_key_value_heads: 8, max_position_embeddings: 131_072, tie_word_embeddings: false },
};
const latent = {
  ...{
    num_hidden_layers: 61,
    hidden_size: 7168,
    intermediate_size: 18_432,
    vocab_size: 129_280,
    tie_word_embeddings: false,
  },
  ...{ num_attention_heads: 128, q_lora_rank: 1536, kv_lora_rank: 512 },
  ...{ qk_nope_head_dim: 128, qk_rope_head_dim: 64, v_head_dim: 128 },
  ...{ n_routed_experts: 256, n_shared_experts: 1, moe_intermediate_size: 2048, first_k_dense_replace: 3 },
  quantization_config: { quant_method: 'fp8', weight_block_size: [128, 128] },
};

test('a dense model has 2 bytes for each of its 8.03 billion weights', async () => {
  expect(await read({ 'config.json': dense }, {}, 'models--org--Llama-3.1-8B/snapshots/abc')).toMatchObject({
    ...{ id: 'org/Llama-3.1-8B', prefix: 'llama3.18b', precision: 'bf16', architecture: 'LlamaForCausalLM' },
    ...{ attentionHeads: 32, kvHeads: 8, dense: true, maxContext: 131_072 },
    weights: { experts: 0, split: 16.059 },
    cache: { kind: 'heads', layers: 32, headSize: 128 },
  });
});

test("DeepSeek-R1's config gives the built-in shape", async () => {
  const found = await read({ 'config.json': latent });
  const { weights, cache, experts, expertWidth, quantBlock, precision } = models['dsr1-fp8'];
  expect(found).toMatchObject({ cache, experts, expertWidth, quantBlock, precision });
  expect(found.weights).toMatchObject({ experts: expect.closeTo(weights.experts, 1), split: weights.split });
  expect(found).not.toHaveProperty('dense');
});

test('reads a nested language model, and quantisation from the file beside', async () => {
  const text_config = { ...latent, quantization_config: undefined };
  const quantization = { quant_algo: 'NVFP4', kv_cache_quant_algo: 'FP8', exclude_modules: ['*.self_attn*'] };
  const found = await read({ 'config.json': { text_config }, 'hf_quant_config.json': { quantization } });
  expect(found).toMatchObject({ precision: 'fp4', cache: { fp8: true }, weights: { experts: 367.823, whole: 1.846 } });
});

test.for([
  [
    { layer_types: ['sliding_attention', 'full_attention'], sliding_window: 128 },
    { layers: 1, window: { layers: 1, tokens: 128 } },
  ],
  [{ sliding_window: 4096, use_sliding_window: false }, { layers: 2 }],
  [
    { full_attention_interval: 2, linear_num_value_heads: 32, linear_value_head_dim: 128 },
    { layers: 1, linear: { layers: 1, heads: 32, size: 128 } },
  ],
  [
    { head_dim: 512, compress_ratios: [4, 128, 0] },
    { kind: 'compressed', bytes: 183, windowBytes: 1808 },
  ],
])('counts the layers that keep every token: %j', async ([fields, cache]) => {
  expect((await read({ 'config.json': { ...dense, num_hidden_layers: 2, ...fields } })).cache).toMatchObject(cache);
});

test.for([
  ['weights', { hybrid_override_pattern: 'M*' }, {}],
  ['weights', { quantization_config: { quant_method: 'new' } }, { precision: 'int3' }],
  ['weights', {}, { precision: 'fp8' }],
  ['weights', { num_experts: 8, moe_layer_start_index: 3 }, {}],
  ['cache', { sliding_window: 4096 }, {}],
] as const)('leaves out the %s that it cannot size, and says so: %j', async ([field, fields, naming]) => {
  const found = await read({ 'config.json': { ...dense, ...fields } }, naming);
  expect(found).not.toHaveProperty(field);
  expect(found.source).toContain(`// ${field} is left out: `);
  expect(found.attentionHeads).toBe(32);
});

test('takes a byte order mark, and keeps an id as text', async () => {
  const id = "org/it's-${x}";
  expect((await read({ 'config.json': `\uFEFF${JSON.stringify(dense)}` }, { id })).id).toBe(id);
});

test.for([
  [{}, 'No such file'],
  [{ 'config.json': '{"hidden_size": 4' }, 'Not JSON'],
  [{ 'config.json': [] }, 'It gives no num_hidden_layers'],
  [{ 'config.json': { ...dense, hidden_size: '4096' } }, 'hidden_size is "4096", not a whole number'],
  [{ 'config.json': { ...dense, quantization_config: { quant_method: 'new' } } }, 'Give --precision'],
] as const)('refuses %j', async ([files, cause]) => {
  await expect(read(files)).rejects.toThrow(cause);
});
