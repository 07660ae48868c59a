import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, defineCluster, defineModel, dep8, tep8, tp4, tp8 } from 'benchsmith';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { subjectOf } from '../../dsl/allocation.js';
import { checkOf } from '../../dsl/engines/rules.js';
import { table as sglangTable } from '../../dsl/engines/sglang/rules.js';
import { table as vllmTable } from '../../dsl/engines/vllm/rules.js';
import { sortedLines } from '../../dsl/launch/argv.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { sandbox } from '../support/sandbox.js';
import { enginePython, hasEngines } from './support/site.js';

const config = {
  architectures: ['Qwen3MoeForCausalLM'],
  model_type: 'qwen3_moe',
  torch_dtype: 'bfloat16',
  num_hidden_layers: 2,
  num_attention_heads: 32,
  num_key_value_heads: 4,
  num_experts: 64,
  max_position_embeddings: 32_768,
};
const model = defineModel({
  id: 'org/moe',
  prefix: 'moe',
  precision: 'bf16',
  architecture: 'Qwen3MoeForCausalLM',
  attentionHeads: 32,
  kvHeads: 4,
  experts: 64,
  nativeContext: 32_768,
  cache: { kind: 'heads', layers: 2, headSize: 64 },
});
// No rule on GPU generations judges this part, and a CPU could not confirm one.
const lab = defineCluster({ name: 'lab', gpu: { type: 'any', vendor: 'nvidia', perNode: 8 } });
const on = (engine, image) => cluster(lab).model(model).engine(engine).image(image).fixedSeq(1024, 1024).conc(8);

const eagle = { 'speculative-algorithm': 'EAGLE', 'speculative-draft-model-path': 'moe' };
const steps = { ...eagle, 'speculative-num-steps': 2, 'speculative-eagle-topk': 1, 'speculative-num-draft-tokens': 3 };
const a2a = (backend, runner) => ({ 'moe-a2a-backend': backend, 'moe-runner-backend': runner });
const drafting = (settings) => ({ 'speculative-config': { method: 'ngram', num_speculative_tokens: 2, ...settings } });
const draftModel = (settings = {}) => drafting({ method: 'draft_model', model: 'moe', ...settings });
const budget = (tokens, sequences) => ({ 'max-num-batched-tokens': tokens, 'max-num-seqs': sequences });
const offloading = { 'kv-transfer-config': { kv_connector: 'OffloadingConnector', kv_role: 'kv_both' } };
const expandable = { PYTORCH_CUDA_ALLOC_CONF: 'expandable_segments:True' };

/** Each set of flags is tried with each layout. Which of those are sound is left to the engine to say. */
const engines = {
  sglang: {
    check: checkOf(sglangTable),
    base: on('sglang', 'lmsysorg/sglang:v0.5.14'),
    words: (role) => ['--model-path', 'moe', ...(role === 'agg' ? [] : ['--disaggregation-mode', role])],
    layouts: [tp8, tep8, dep8, tp8.ep(4), tep8.dpAttention(4), tp8.dpAttention(3), tp4.pp(2), tp4.pcp(2)],
    everywhere: [
      {},
      steps,
      { ...steps, 'speculative-algorithm': 'STANDALONE' },
      a2a('flashinfer', 'flashinfer_cutlass'),
      a2a('flashinfer', 'triton'),
      a2a('flashinfer', 'flashinfer_trtllm_routed'),
      { 'moe-runner-backend': 'flashinfer_cutlass' },
      { 'moe-runner-backend': 'cutlass', quantization: 'fp8' },
      { ...a2a('mori', 'auto'), 'chunked-prefill-size': 16_384 },
      { 'enable-eplb': true },
      { 'enable-two-batch-overlap': true },
      { 'enable-two-batch-overlap': true, 'moe-a2a-backend': 'deepep' },
      { 'moe-dense-tp-size': 8 },
      ...[8192, 8200].map((tokens) => ({
        ...a2a('flashinfer', 'flashinfer_cutedsl'),
        quantization: 'modelopt_fp4',
        'max-prefill-tokens': tokens,
      })),
      { 'enable-dp-lm-head': true },
      { 'chunked-prefill-size': 4160, 'page-size': 64 },
    ],
    once: [
      { ...eagle, 'speculative-num-draft-tokens': 3 },
      { ...steps, 'enable-mixed-chunk': true },
      ...['triton', 'torch_native'].map((backend) => ({
        ...steps,
        'speculative-eagle-topk': 2,
        'page-size': 16,
        'attention-backend': backend,
      })),
      { 'moe-runner-backend': 'flashinfer_cutlass', quantization: 'fp8' },
      ...['mori', 'deepep'].map((each) => ({ ...a2a(each, 'flashinfer_cutedsl'), quantization: 'modelopt_fp4' })),
      { 'moe-dense-tp-size': 2 },
      { 'moe-dense-tp-size': 1 },
      { 'enable-prefill-cp': true },
      { 'enable-hierarchical-cache': true },
      { 'enable-hierarchical-cache': true, 'disable-radix-cache': false },
      { 'disaggregation-decode-enable-offload-kvcache': true },
      { 'served-model-name': 'moe:latest' },
      { 'context-length': 32_769 },
      { 'context-length': 32_769, env: { SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN: '1' } },
      { 'enable-torch-compile': true, 'disable-cuda-graph-padding': true },
    ],
    onDecode: [
      {},
      { 'enable-hierarchical-cache': true, 'disable-radix-cache': false },
      { 'enable-hierarchical-cache': true, 'disaggregation-decode-enable-radix-cache': true },
      { ...steps, 'disaggregation-decode-enable-radix-cache': true },
      { 'disaggregation-decode-enable-offload-kvcache': true },
      { 'chunked-prefill-size': 100, 'page-size': 64 },
      { ...a2a('mori', 'auto'), 'chunked-prefill-size': 16_384 },
    ],
  },
  vllm: {
    check: checkOf(vllmTable),
    base: on('vllm', 'vllm/vllm-openai:v0.25.1'),
    words: () => ['--model', 'moe', '--skip-tokenizer-init', '--distributed-executor-backend', 'mp'],
    layouts: [tp8, dep8, tp8.dcp(2), tp8.dcp(3), tp8.dcp(4), tp4.dcp(2), tp4.pp(2)],
    everywhere: [{}, { 'dcp-comm-backend': 'a2a' }, draftModel({ draft_tensor_parallel_size: 8 })],
    once: [
      budget(128, 256),
      budget(256, 256),
      { ...budget(2048, 8), 'enable-chunked-prefill': false },
      { ...budget(4096, 8), 'enable-chunked-prefill': false },
      { ...budget(64, 64), ...draftModel() },
      { ...budget(65, 64), ...draftModel() },
      { ...budget(64, 64), ...drafting({}) },
      { ...budget(192, 64), ...draftModel({ parallel_drafting: true, num_speculative_tokens: 3 }) },
      { ...budget(193, 64), ...draftModel({ parallel_drafting: true, num_speculative_tokens: 3 }) },
      drafting({ num_speculative_tokens: undefined }),
      drafting({ rejection_sample_method: 'synthetic' }),
      drafting({ synthetic_acceptance_length: 2 }),
      ...[3, 3.1].map((each) => drafting({ rejection_sample_method: 'synthetic', synthetic_acceptance_length: each })),
      { ...drafting({}), 'async-scheduling': true },
      { ...drafting({}), 'spec-tokens': 2 },
      { 'eplb-config': { num_redundant_experts: 8 } },
      { 'enable-eplb': true },
      { 'enable-dbo': true },
      { 'numa-bind-nodes': [0] },
      ...[2, 3].map((layers) => ({ 'offload-group-size': 2, 'offload-num-in-group': layers })),
      { 'enable-dbo': true, 'all2all-backend': 'deepep_low_latency' },
      { 'attention-backend': 'TRITON_ATTN', 'attention-config': { backend: 'TRITON_ATTN' } },
      ...[8, 16, 32].map((most) => ({ 'max-cudagraph-capture-size': most, 'cudagraph-capture-sizes': [8, 16] })),
      { 'max-cudagraph-capture-size': 8, 'compilation-config': { max_cudagraph_capture_size: 8 } },
      { 'kv-transfer-config': { kv_connector: 'OffloadingConnector' } },
      offloading,
      { ...offloading, env: expandable },
      { env: expandable },
      { 'max-model-len': 32_769 },
      { 'max-model-len': 32_769, env: { VLLM_ALLOW_LONG_MAX_MODEL_LEN: '1' } },
    ],
    onDecode: [{}, { env: expandable }],
  },
};

test.skipIf(!hasEngines()).each(Object.keys(engines))(
  '%s refuses what its table refuses, and takes what its table takes',
  async (engine) => {
    const { check, base, words, layouts, everywhere, once, onDecode } = engines[engine];
    const given = (benchmark, role, { env = {}, ...flags }) => benchmark.role(role, { flags, env });
    const trials = [
      ...layouts.flatMap((layout) => everywhere.map((flags) => given(base.agg(layout), 'agg', flags))),
      ...once.map((flags) => given(base.agg(tp8), 'agg', flags)),
      ...onDecode.map((flags) => given(base.disagg({ prefill: tp8, decode: tp8 }).transfer('nixl'), 'decode', flags)),
    ].map((benchmark) => {
      const subject = subjectOf(resolve(benchmark)[0]);
      const server = subject.servers.at(-1)!;
      // One process can speak only for itself, so it is judged without its peer.
      const errors = [...check({ ...subject, servers: [server] })].filter(({ severity }) => severity === 'error');
      const { name, flags, env } = server.role;
      return { words: [...words(name), ...sortedLines(flags).flat()], env, ours: errors[0]?.message ?? null };
    });

    const folder = sandbox({
      'moe/config.json': JSON.stringify(config),
      'settings.json': JSON.stringify(trials.map(({ words, env }) => ({ words, env }))),
    });
    const script = join(import.meta.dirname, 'support/validate_settings.py');
    await execa(enginePython, [script, engine, 'settings.json', 'verdicts.json'], {
      cwd: folder,
      extendEnv: false,
      env: { PATH: `${join(enginePython, '..')}:/usr/bin:/bin`, HOME: folder, HF_HUB_OFFLINE: '1', DO_NOT_TRACK: '1' },
    });
    const theirs = JSON.parse(readFileSync(join(folder, 'verdicts.json'), 'utf8'));

    const compared = trials.map(({ words, ours }, index) => ({ flags: words.join(' '), ours, theirs: theirs[index] }));
    expect(compared.filter(({ ours, theirs }) => !ours !== !theirs)).toEqual([]);
    expect(compared.filter(({ ours }) => ours).length).toBeGreaterThan(20);
    expect(compared.filter(({ ours }) => !ours).length).toBeGreaterThan(15);
  },
  600_000,
);
