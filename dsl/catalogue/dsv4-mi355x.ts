import type { RolePoint } from '../builder/point.js';
import { definePreset } from '../builder/preset.js';
import { range } from '../builder/ranges.js';

const all = <T>(value: T, ...names: string[]): Record<string, T> =>
  Object.fromEntries(names.map((name) => [name, value]));

const underDpAttention = {
  // Balances experts by ignoring the router, so eval jobs drop it.
  'ep-dispatch-algorithm': 'fake',
  'moe-a2a-backend': 'mori',
  'deepep-mode': 'normal',
  'moe-dense-tp-size': 1,
  'enable-dp-lm-head': true,
};

const switchThreshold = ({ role, layout, conc }: RolePoint): number =>
  role === 'decode' && layout.dp > 1 ? 2 * Math.max(1, Math.floor(conc / layout.tp)) : 4096;

/** DeepSeek-V4-Pro on MI355X, with the settings that InferenceX validated in its pull request 2630. */
export const dsv4OnMi355x = definePreset({
  model: 'dsv4',
  engine: 'sglang',
  image: ({ speculation }) =>
    speculation
      ? 'lmsysorg/sglang-rocm:v0.5.15-rocm720-mi35x-20260713'
      : 'lmsysorg/sglang-rocm:v0.5.14-rocm720-mi35x-20260701',
  transfer: 'mori',
  context: ({ isl, osl }) => (isl > 0 ? isl + osl + 1 : undefined),
  flags: ({ layout, conc }) => ({
    ...(layout.dp > 1 && underDpAttention),
    ...all(true, 'trust-remote-code', 'disable-shared-experts-fusion'),
    'max-running-requests': Math.max(conc, 128),
    'kv-cache-dtype': 'fp8_e4m3',
    'attention-backend': 'dsv4',
    'page-size': 256,
    'swa-full-tokens-ratio': 0.1,
    'tool-call-parser': 'deepseekv4',
    'reasoning-parser': 'deepseek-v4',
    'load-balance-method': 'round_robin',
    'watchdog-timeout': 3600,
    'decode-log-interval': 100,
    'log-level': 'info',
    'log-level-http': 'error',
    'enable-metrics': false,
  }),
  env: {
    ...all(1, 'PYTHONUNBUFFERED', 'TORCH_NCCL_BLOCKING_WAIT', 'NCCL_BLOCKING_WAIT', 'SGLANG_USE_AITER'),
    ...all(1, 'SGLANG_ENABLE_UNIFIED_RADIX_TREE', 'SGLANG_OPT_UNIFIED_CACHE_FREE_OUT_OF_WINDOW_SLOTS'),
    ...all(1, 'SGLANG_FP8_PAGED_MQA_LOGITS_TORCH', 'SGLANG_SHARED_EXPERT_TP1', 'SGLANG_DP_SHARED_EXPERT_LOCAL'),
    ...all(1, 'SGLANG_DP_USE_GATHERV', 'SGLANG_DP_USE_REDUCE_SCATTER'),
    ...all(0, 'HSA_NO_SCRATCH_RECLAIM', 'SGLANG_AITER_MLA_PERSIST', 'SGLANG_USE_ROCM700A', 'AITER_BF16_FP8_MOE_BOUND'),
    ...all(true, 'SGLANG_OPT_USE_FUSED_COMPRESS', 'SGLANG_OPT_USE_FUSED_COMPRESS_TRITON'),
    ...all(true, 'SGLANG_OPT_USE_AITER_INDEXER', 'SGLANG_EAGER_INPUT_NO_COPY'),
    ...all(false, 'SGLANG_OPT_DEEPGEMM_HC_PRENORM', 'SGLANG_OPT_FP8_WO_A_GEMM', 'SGLANG_OPT_USE_JIT_INDEXER_METADATA'),
    ...all(false, 'SGLANG_OPT_USE_TOPK_V2', 'SGLANG_OPT_USE_TILELANG_INDEXER', 'SGLANG_OPT_USE_TILELANG_MHC_PRE'),
    ...all(false, 'SGLANG_OPT_USE_TILELANG_MHC_POST', 'SGLANG_OPT_USE_MULTI_STREAM_OVERLAP'),
    SGLANG_ROCM_USE_MULTI_STREAM: false,
    ...all('auto', 'SGLANG_MORI_DISPATCH_DTYPE', 'SGLANG_MORI_COMBINE_DTYPE'),
    ...all(1800, 'SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT', 'SGLANG_DISAGGREGATION_WAITING_TIMEOUT'),
    GPU_MAX_HW_QUEUES: 5,
    SGLANG_HACK_FLASHMLA_BACKEND: 'unified_kv_triton',
    MORI_IO_SQ_BACKOFF_TIMEOUT_US: 500_000,
    MORI_IO_QP_MAX_SEND_WR: 32_767,
    SGLANG_MORI_DISPATCH_INTER_KERNEL_SWITCH_THRESHOLD: switchThreshold,
    SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK: ({ role }) => (role === 'decode' ? 128 : 16_384),
  },
  prefill: {
    flags: {
      'mem-fraction-static': 0.8,
      'chunked-prefill-size': 131_072,
      'max-total-tokens': 2_097_152,
      'disable-cuda-graph': true,
    },
  },
  decode: {
    flags: {
      'mem-fraction-static': 0.85,
      'disable-radix-cache': undefined,
      'prefill-round-robin-balance': true,
      'cuda-graph-bs': range(1, 128),
    },
  },
  frontend: ({ layouts }) =>
    layouts.decode && {
      kind: 'sglang-router',
      version: '0.3.2',
      flags: {
        ...all('random', 'policy', 'prefill-policy', 'decode-policy'),
        'cb-timeout-duration-secs': 15,
        'retry-max-retries': 3,
      },
    },
  fixedSeq: { minPrompts: 16, chatTemplate: ({ speculation }) => speculation !== undefined },
  labels: ({ layouts, isl }) => (layouts.decode && isl > 0 ? { runner: 'mi355x-disagg' } : {}),
});
