import { dep, dep8, dwdp, models, tep8, tp, tp1, tp4, tp8 } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { cases, diagnose, model, mtp, on, pair, sglang, trtllm, verdicts, vllm } from './support.js';

const sglangAt = (tag) => sglang.image(`lmsysorg/sglang:${tag}`);
const vllmAt = (tag) => vllm.image(`vllm/vllm-openai:${tag}`);
const gpu = (type, vendor = 'nvidia') => ({ gpu: { type, vendor, perNode: 8 } });
const sglangOn = (type, tag = 'v0.5.16') => on('sglang', `lmsysorg/sglang:${tag}`, gpu(type));
const vllmOn = (type) => on('vllm', 'vllm/vllm-openai:v0.25.1', gpu(type));
const trtllmOn = (type) => on('trtllm', 'nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18', gpu(type));
const split = (base, prefill, decode) => base.disagg(pair).flags('prefill', prefill).flags('decode', decode);

const moe = { ...model, experts: 160 };
const v4 = { ...moe, architecture: 'DeepseekV4ForCausalLM' };
const latent = { ...moe, architecture: 'DeepseekV3ForCausalLM', cache: { kind: 'latent', layers: 2, rowSize: 576 } };
const sparse = { ...moe, cache: { ...latent.cache, index: { layers: 2, size: 128 } } };
const hybrid = { ...moe, cache: { kind: 'heads', layers: 2, headSize: 64, linear: { layers: 6, heads: 8, size: 64 } } };
const dspark = { method: 'dspark', steps: 4 };
const a2a = (backend, runner?) => ({ 'moe-a2a-backend': backend, 'moe-runner-backend': runner });
const attention = (backend) => ({ 'attention-backend': backend });
const kv = (dtype) => ({ 'kv-cache-dtype': dtype });

// Rules that the installed releases can confirm on a CPU are also in test/engines/rules.test.ts.
describe('SGLang', () => {
  const hicache = { 'enable-hierarchical-cache': true };
  const cached = sglang.agentic();
  const layered = sglang
    .model(sparse)
    .disagg({ prefill: tp1.pcp(8), decode: tp8 })
    .flags('prefill', { 'cp-strategy': 'interleave' });
  const flashInfer = (tag, runner) => sglangAt(tag).agg(dep8).flags(a2a('flashinfer', runner));
  const onAmd = (tag) => on('sglang', `lmsysorg/sglang:${tag}-rocm720-mi35x`, gpu('mi355x', 'amd')).model(sparse);
  cases(
    ['the default top-k kernel on AMD', 'error gpu-generation', onAmd('v0.5.15'), onAmd('v0.5.16')],
    [
      'the same, asked for',
      'error gpu-generation',
      ...[true, false].map((on) => onAmd('v0.5.15').env({ SGLANG_OPT_USE_TOPK_V2: on })),
    ],
    [
      'a replay without metrics',
      'warning no-metrics',
      ...[cached, sglang].map((each) => each.flags({ 'enable-metrics': false })),
    ],
    [
      'a runner that the all-to-all gains later',
      'error flag-conflict',
      flashInfer('v0.5.18', 'deep_gemm'),
      flashInfer('v0.5.19', 'deep_gemm'),
    ],
    [
      'a runner that no release pairs with it, in a nightly',
      'warning flag-conflict',
      flashInfer('nightly-20261201', 'triton'),
      flashInfer('nightly-20261201', 'deep_gemm'),
    ],
    [
      'no runner, for a model that gets none by itself',
      'error flag-conflict',
      flashInfer('v0.5.16', undefined).model(latent),
      flashInfer('v0.5.16', undefined).model(v4),
    ],
    [
      "FlashInfer's all-to-all without DP attention",
      'error flag-conflict',
      flashInfer('v0.5.16', 'flashinfer_cutlass').agg(tep8),
      flashInfer('v0.5.12', 'flashinfer_cutlass').agg(tep8),
    ],
    [
      'DSpark with its LM head turned off',
      'error flag-conflict',
      sglang.agg(dep8).speculate(dspark).flags({ 'enable-dp-lm-head': false }),
      sglang.agg(dep8).speculate(dspark),
    ],
    [
      'DSpark with an all-to-all',
      'error flag-conflict',
      sglangAt('v0.5.17').agg(dep8).speculate(dspark).flags(a2a('megamoe')),
      sglangAt('v0.5.18').agg(dep8).speculate(dspark).flags(a2a('megamoe')),
    ],
    [
      'a DSpark window that is not its block plus one',
      'error flag-conflict',
      sglang.speculate(dspark).flags({ 'speculative-num-draft-tokens': 4 }),
      sglang.speculate(dspark),
    ],
    [
      'speculation with DCP',
      'error speculation-layout',
      sglang.agg(tp8.dcp(2)).speculate(mtp),
      sglangAt('v0.5.17').agg(tp8.dcp(2)).speculate(mtp),
    ],
    [
      'DWDP on decode',
      'error flag-conflict',
      sglangAt('v0.5.17').disagg({ prefill: tp8, decode: dwdp(8) }),
      sglangAt('v0.5.17').disagg({ prefill: dwdp(8), decode: tp8 }),
    ],
    [
      'HiCache on both roles',
      'error offload-without-cache',
      cached.disagg(pair).flags(hicache),
      cached.disagg(pair).flags('prefill', hicache),
    ],
    [
      "chunks that overflow MoRI's buffer",
      'error token-budget',
      sglang.agg(tep8).flags({ ...a2a('mori'), 'chunked-prefill-size': 32_768 }),
      sglang.agg(dep8).flags({ ...a2a('mori'), 'chunked-prefill-size': 32_768 }),
    ],
    [
      "chunks that DeepSeek-V4's own page does not divide",
      'error token-budget',
      sglang.model(v4).agg(dep8).flags({ 'chunked-prefill-size': 9216 }),
      sglang.model(v4).flags({ 'chunked-prefill-size': 9216 }),
    ],
    [
      "chunks that overflow megamoe's buffer",
      'error token-budget',
      sglangAt('v0.5.17')
        .model(v4)
        .agg(dep8)
        .flags({ ...a2a('megamoe'), 'chunked-prefill-size': 32_768 }),
      sglangAt('v0.5.18')
        .model(v4)
        .agg(dep8)
        .flags({ ...a2a('megamoe'), 'chunked-prefill-size': 32_768 }),
    ],
    [
      "a strategy for a hybrid model's prefix cache, which is off",
      'error flag-conflict',
      sglangAt('v0.5.12').model(hybrid).flags({ 'mamba-scheduler-strategy': 'extra_buffer' }),
      sglangAt('v0.5.12').model(hybrid).flags({ 'mamba-scheduler-strategy': 'extra_buffer' }).agentic(),
    ],
    [
      'speculation beside that cache, under the default strategy',
      'error model-setting',
      sglangAt('v0.5.13').model(hybrid).speculate(mtp).agentic(),
      sglangAt('v0.5.14').model(hybrid).speculate(mtp).agentic(),
    ],
    [
      'the lazy strategy on prefill',
      'error flag-conflict',
      sglangAt('v0.5.17')
        .model(hybrid)
        .agentic()
        .flags({ 'mamba-radix-cache-strategy': 'extra_buffer_lazy' })
        .disagg(pair),
      sglangAt('v0.5.17').model(hybrid).agentic().flags({ 'mamba-radix-cache-strategy': 'extra_buffer_lazy' }),
    ],
    [
      'a split cache on both roles',
      'error flag-conflict',
      layered.flags({ 'enable-dsa-cache-layer-split': true }),
      layered.flags('prefill', { 'enable-dsa-cache-layer-split': true }),
    ],
    [
      'a HiCache size for DeepSeek-V4',
      'error model-setting',
      cached.model(v4).flags({ ...hicache, 'hicache-size': 100 }),
      cached.model(moe).flags({ ...hicache, 'hicache-size': 100 }),
    ],
    [
      'zigzag for DeepSeek-V4',
      'error model-setting',
      sglang.model(v4).agg(tp1.pcp(8)).flags({ 'cp-strategy': 'zigzag' }),
      sglang.model(v4).agg(tp1.pcp(8)),
    ],
    ['PCP over two nodes for it', 'error model-setting', sglang.model(v4).agg(tp1.pcp(16)), sglang.agg(tp1.pcp(16))],
    [
      'EAGLE3 for it',
      'error model-setting',
      sglang.model(v4).speculate({ method: 'eagle3', steps: 2, draftModel: 'org/head' }),
      sglang.model(v4).speculate(mtp),
    ],
    [
      "PCP on a sparse model's decode",
      'error model-setting',
      sglang.model(sparse).disagg({ prefill: tp8, decode: tp1.pcp(8) }),
      sglang.model(sparse).disagg({ prefill: tp1.pcp(8), decode: tp8 }),
    ],
    [
      'experts that the ranks do not divide',
      'error model-shape',
      sglang.model(moe).agg(dep(48)),
      sglang.model(moe).agg(dep(48)).flags({ 'ep-num-redundant-experts': 32 }),
    ],
    [
      'redundant experts that spoil the division',
      'error model-shape',
      sglang.model(moe).agg(dep8).flags({ 'ep-num-redundant-experts': 4 }),
      sglang.model(moe).agg(dep8),
    ],
    [
      'two transfer backends, one by default',
      'error kv-mismatch',
      split(sglang, { 'disaggregation-transfer-backend': 'nixl' }, {}),
      split(sglang, { 'disaggregation-transfer-backend': 'mooncake' }, {}),
    ],
    [
      'two KV dtypes',
      'error kv-mismatch',
      split(sglang, kv('fp8_e4m3'), kv('bfloat16')),
      split(sglang, kv('bf16'), kv('bfloat16')),
    ],
    [
      'FlashAttention 3 for one phase on Blackwell',
      'error gpu-generation',
      sglangOn('gb300').flags({ 'prefill-attention-backend': 'fa3' }),
      [sglangOn('h100'), sglangOn('next').name('unknown')].map((each) => each.flags(attention('fa3'))),
    ],
    [
      'the same where the model brings its own backend',
      'error gpu-generation',
      sglangOn('b200').flags(attention('fa3')),
      sglangOn('b200').model(v4).flags(attention('fa3')),
    ],
    [
      'a Blackwell kernel on Hopper',
      'error gpu-generation',
      sglang.flags(attention('trtllm_mla')),
      sglangOn('b300').flags(attention('trtllm_mla')),
    ],
    [
      'a kernel that Hopper gains for prefill',
      'error gpu-generation',
      sglangAt('v0.5.18').flags(attention('trtllm_mha')),
      [
        sglangAt('v0.5.19').flags(attention('trtllm_mha')),
        sglang.name('decode').flags({ 'decode-attention-backend': 'trtllm_mha' }),
      ],
    ],
  );

  const offloading = on('sglang', 'lmsysorg/sglang:v0.5.16', { dramMib: 2 ** 20 })
    .model(v4)
    .agentic()
    .offload({ backend: 'hicache', utilization: 0.5 });

  test("DeepSeek-V4's offload asks for a ratio, and then writes no size", () => {
    expect(verdicts(offloading)).toEqual(['error engine-setting']);
    const sized = offloading.flags({ 'hicache-ratio': 2 });
    expect(verdicts(sized)).toEqual([]);
    expect(resolve(sized)[0].deployment.roles[0].flags).toMatchObject({ ...hicache, 'hicache-ratio': 2 });
  });
});

describe('vLLM', () => {
  const expandable = { PYTORCH_CUDA_ALLOC_CONF: 'max_split_size_mb:64,expandable_segments:True' };
  const tight = (tag, sequences = 64) =>
    vllmAt(tag).speculate(dspark).flags({ 'max-num-seqs': sequences, 'max-num-batched-tokens': 192 });
  const unchecked = {
    'kv-transfer-config': {
      kv_connector: 'NixlConnector',
      kv_role: 'kv_both',
      kv_connector_extra_config: { enforce_handshake_compat: false },
    },
  };
  const onDecode = { ...mtp, roles: ['decode'] };
  cases(
    [
      'expandable segments beside the default connector',
      'error flag-conflict',
      vllm.disagg(pair).env(expandable),
      [
        vllm.name('alone').env(expandable),
        vllm.name('asleep').disagg(pair).env(expandable).flags({ 'enable-sleep-mode': true }),
        vllmAt('v0.20.1').name('early').disagg(pair).env(expandable),
      ],
    ],
    ['draft slots that leave no budget', 'error token-budget', tight('v0.27.1'), tight('v0.27.1', 63)],
    ['the same, until they are no longer set aside', 'error token-budget', tight('v0.25.1'), tight('v0.28.0')],
    [
      'the same in a nightly, where the load needs that budget',
      'error token-budget',
      tight('nightly-20261201'),
      tight('nightly-20261201').conc(8),
    ],
    [
      'draft slots for the default number of sequences',
      'error token-budget',
      vllm.speculate(dspark).flags({ 'max-num-batched-tokens': 2048 }),
      vllm.speculate(mtp).flags({ 'max-num-batched-tokens': 2048 }),
    ],
    [
      'two KV dtypes under NIXL',
      'error kv-mismatch',
      split(vllm, kv('fp8'), kv('fp8_e5m2')),
      split(vllm, kv('fp8'), kv('fp8_e5m2')).flags(unchecked),
    ],
    [
      'an FP8 cache on one role',
      'error kv-mismatch',
      split(vllm.model(latent), {}, kv('fp8')),
      split(vllm.model({ ...latent, cache: { ...latent.cache, fp8: true } }), {}, kv('fp8')),
    ],
    [
      'the same for a model whose own dtype is unknown',
      'warning kv-mismatch',
      split(vllm, {}, kv('fp8')),
      split(vllm, { 'block-size': 64 }, { 'block-size': 128 }),
    ],
    [
      'two attention backends',
      'error kv-mismatch',
      split(vllm, attention('FLASH_ATTN'), { 'attention-config': { backend: 'FLASHINFER' } }),
      split(vllm, attention('FLASHINFER'), { 'attention-config': { backend: 'flashinfer' } }),
    ],
    [
      'two releases',
      'error kv-mismatch',
      vllm.disagg(pair).role('decode', { image: 'vllm/vllm-openai:v0.26.0' }),
      vllm.disagg(pair).role('decode', { image: 'vllm/vllm-openai:v0.25.1-cu130' }),
    ],
    [
      'the hybrid manager off on one role',
      'error kv-mismatch',
      split(vllm, { 'disable-hybrid-kv-cache-manager': true }, {}),
      split(vllm, { 'no-disable-hybrid-kv-cache-manager': true }, {}),
    ],
    [
      'a draft head on decode alone, once it is hashed',
      'error kv-mismatch',
      vllmAt('v0.28.0').disagg(pair).speculate(onDecode),
      vllmAt('v0.28.0').disagg(pair).speculate(mtp),
    ],
    [
      'the same before it is hashed',
      'warning decode-only-speculation',
      vllmAt('v0.27.1').disagg(pair).speculate(onDecode),
      vllmAt('v0.27.1')
        .disagg(pair)
        .flags('decode', { 'speculative-config': { method: 'ngram', num_speculative_tokens: 2 } }),
    ],
    [
      'the same with the hash waived',
      'warning decode-only-speculation',
      vllmAt('v0.28.0').disagg(pair).flags(unchecked).speculate(onDecode),
      vllmAt('v0.28.0').disagg(pair).flags(unchecked).speculate(mtp),
    ],
    [
      'DSpark in a pipeline',
      'error speculation-layout',
      ...['v0.29.0', 'v0.30.0'].map((tag) => vllmAt(tag).agg(tp4.pp(2)).speculate(dspark)),
    ],
    [
      'EAGLE3 in a pipeline, on the V2 runner',
      'error speculation-layout',
      ...[1, 0].map((on) =>
        vllm
          .agg(tp4.pp(2))
          .speculate({ method: 'eagle3', steps: 2, draftModel: 'org/head' })
          .env({ VLLM_USE_V2_MODEL_RUNNER: on }),
      ),
    ],
    [
      'hybrid balancing of one replica',
      'warning ignored-flag',
      ...[tp8, dep8].map((layout) => vllm.agg(layout).flags({ 'data-parallel-hybrid-lb': true })),
    ],
    [
      'external balancing of one replica',
      'error flag-conflict',
      ...[true, false].map((on) => vllm.flags({ 'data-parallel-external-lb': on })),
    ],
    [
      "DeepSeek-V4's experts over ranks that do not divide them",
      'error model-shape',
      vllm.model(v4).agg(dep(24)),
      vllm.model(moe).agg(dep(24)),
    ],
    [
      "any model's, under EPLB",
      'error model-shape',
      vllm.model(moe).agg(dep(24)).flags({ 'enable-eplb': true }),
      vllm
        .model(moe)
        .agg(dep(24))
        .flags({ 'enable-eplb': true, 'eplb-config': { num_redundant_experts: 8 } }),
    ],
    [
      'NIXL with DCP over some ranks',
      'error transfer-layout',
      vllmAt('v0.29.0').disagg({ prefill: tp8, decode: tp8.dcp(4) }),
      vllmAt('v0.29.0').disagg({ prefill: tp8, decode: tp8.dcp(8) }),
    ],
    [
      'a DCP that PCP does not allow',
      'error indivisible-layout',
      vllmAt('v0.26.0').agg(tp4.pcp(2).dcp(4)),
      vllmAt('v0.26.0').agg(tp4.pcp(2).dcp(8)),
    ],
    [
      'a Hopper kernel on Blackwell',
      'error gpu-generation',
      vllmOn('b200').flags(attention('FLASH_ATTN_MLA')),
      vllm.flags(attention('FLASH_ATTN_MLA')),
    ],
    [
      'a ROCm kernel on NVIDIA',
      'error gpu-generation',
      vllm.flags(attention('ROCM_AITER_FA')),
      on('vllm', 'vllm/vllm-openai-rocm:v0.25.1', gpu('mi355x', 'amd')).flags(attention('ROCM_AITER_FA')),
    ],
  );
});

describe('TensorRT-LLM', () => {
  const cache = (settings) => ({ kv_cache_config: settings });
  const small = { max_num_tokens: 4096 };
  const balanced = (slots) =>
    trtllm
      .model(moe)
      .agg(dep8)
      .flags({ moe_config: { load_balancer: { num_slots: slots } } });
  cases(
    ['a budget below the prompt', 'error token-budget', split(trtllm, small, {}), split(trtllm, {}, small)],
    [
      'the default budget below the prompt',
      'error token-budget',
      trtllm.fixedSeq(16_384, 1024),
      [
        trtllm.name('chunked').fixedSeq(16_384, 1024).flags({ enable_chunked_prefill: true }),
        trtllm
          .name('word')
          .fixedSeq(16_384, 1024)
          .role('agg', { extraArgs: ['--max_num_tokens', '16640'] }),
        trtllm.name('shared').fixedSeq(16_384, 1024).agg(tp8.dcp(2)),
      ],
    ],
    [
      'the same in a private build',
      'warning token-budget',
      trtllm.image('registry.example/team/serve:20261201').flags(small),
      trtllm.image('registry.example/team/serve:20261201'),
    ],
    [
      'two KV dtypes',
      'error kv-mismatch',
      split(trtllm, cache({ dtype: 'fp8' }), cache({ dtype: 'nvfp4' })),
      split(trtllm, cache({ dtype: 'fp8' }), cache({ dtype: 'fp8' })),
    ],
    [
      'two block sizes',
      'error kv-mismatch',
      split(trtllm, cache({ tokens_per_block: 32 }), cache({ tokens_per_block: 64 })),
      split(trtllm, cache({ tokens_per_block: 32 }), {}),
    ],
    ['an EP that does not divide', 'error indivisible-layout', trtllm.agg(tp8.ep(3)), trtllm.agg(tp8.ep(4))],
    ['slots that EP does not divide', 'error model-shape', balanced(164), balanced(168)],
    [
      'a split LM head without DP attention',
      'error flag-conflict',
      trtllm.flags({ enable_lm_head_tp_in_adp: true }),
      trtllm.agg(dep8).flags({ enable_lm_head_tp_in_adp: true }),
    ],
    [
      'two largest graphs',
      'error flag-conflict',
      trtllm.flags({ cuda_graph_config: { batch_sizes: [32, 64], max_batch_size: 128 } }),
      trtllm.flags({ cuda_graph_config: { batch_sizes: [32, 64] } }),
    ],
    [
      'a Blackwell MoE backend on Hopper',
      'warning gpu-generation',
      trtllm.flags({ moe_config: { backend: 'TRTLLM' } }),
      trtllmOn('gb200').flags({ moe_config: { backend: 'TRTLLM' } }),
    ],
  );
});

cases([
  'KV heads that the ranks neither split nor copy',
  'error model-shape',
  sglang.model({ ...model, kvHeads: 16 }).agg(tp(24)),
  sglang.model({ ...model, kvHeads: 8 }).agg(tp(24)),
]);

test('a refusal points at the call that set the flag', () => {
  const flagged = sglang.flags({ 'enable-eplb': true });
  const [here, there] = [flagged, flagged.conc(32)].map((each) =>
    diagnose(each).find(({ code }) => code === 'flag-conflict'),
  );
  expect(there.place).toEqual(here.place);
  expect(here.place.line).toBeGreaterThan(0);
});

describe("Kimi K3's two golden curves", () => {
  const { acceptance } = models.kimik3;
  const kimi = vllm.model({ ...model, acceptance }).agentic();
  const sampled = (method) => ({ 'speculative-config': { draft_sample_method: method } });
  const stated = (length) =>
    kimi.speculate(dspark).flags({
      'speculative-config': { rejection_sample_method: 'synthetic', synthetic_acceptance_length: length },
    });
  cases(
    ['default drafts', 'error acceptance-not-golden', stated(3.36), stated(3.22)],
    [
      'probabilistic drafts',
      'error acceptance-not-golden',
      ...[3.22, 3.36].map((each) => stated(each).flags(sampled('probabilistic'))),
    ],
  );

  test.each([
    [{}, 3.22],
    [sampled('greedy'), 3.22],
    [sampled('probabilistic'), 3.36],
  ])('with %j, the length that is looked up is %d', (flags, length) => {
    const [{ deployment }] = resolve(kimi.speculate({ ...dspark, simulateAcceptance: true }).flags(flags));
    expect(deployment.roles[0].flags['speculative-config'].synthetic_acceptance_length).toBe(length);
  });
});
