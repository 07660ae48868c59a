// What SGLang's prefill/decode benchmarks on MI355X share, after InferenceX's launcher of August 2026.
import { definePreset, type Model, type Preset, range, type RolePoint } from 'benchsmith';

const requestsPerRank = ({ conc, layout }: RolePoint): number => Math.ceil(conc / layout.dp);

/** MoRI's buffers must hold a decode step of every admitted request, drafts included. */
const dispatchTokens = (point: RolePoint): number =>
  point.role === 'prefill' ? 8192 : requestsPerRank(point) * (1 + (point.speculation?.steps ?? 0));

const underDpAttention = (point: RolePoint) => ({
  'enable-dp-lm-head': true,
  'moe-dense-tp-size': 1,
  'moe-a2a-backend': 'mori',
  'deepep-mode': 'normal',
  'ep-dispatch-algorithm': 'fake',
  'max-running-requests': point.conc,
  'chunked-prefill-size': dispatchTokens(point) * point.layout.tp,
  'cuda-graph-bs': range(1, point.role === 'prefill' ? 3 : requestsPerRank(point)),
});

const underTp = { 'max-running-requests': 128, 'chunked-prefill-size': 262_144, 'cuda-graph-bs': range(1, 128) };

export const overMori = (model: Model, image: string): Preset<'sglang'> =>
  definePreset({
    model,
    image,
    engine: 'sglang',
    transfer: 'mori',
    frontend: { kind: 'sglang-router', version: '0.3.2', flags: { policy: 'round_robin' } },
    labels: { runner: 'mi355x-disagg' },
    flags: (point) => ({
      ...(point.layout.dp > 1 ? underDpAttention(point) : underTp),
      'trust-remote-code': true,
      'attention-backend': 'aiter',
      'kv-cache-dtype': 'fp8_e4m3',
      'load-balance-method': 'round_robin',
      'watchdog-timeout': 3600,
      'decode-log-interval': 1000,
      'log-level': 'warning',
    }),
    env: (point) => ({
      SGLANG_USE_AITER: 1,
      SGLANG_DISAGGREGATION_BOOTSTRAP_TIMEOUT: 3600,
      SGLANG_DISAGGREGATION_WAITING_TIMEOUT: 3600,
      SGLANG_MORI_QP_PER_TRANSFER: 4,
      SGLANG_MORI_NUM_WORKERS: 4,
      SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK: point.layout.dp > 1 ? dispatchTokens(point) : undefined,
      MORI_SHMEM_MODE: 'ISOLATION',
      MORI_IO_QP_MAX_SEND_WR: 16_384,
      MORI_IO_QP_MAX_CQE: 32_768,
    }),
    prefill: { flags: { 'mem-fraction-static': 0.8 } },
    decode: { flags: { 'mem-fraction-static': 0.85, 'prefill-round-robin-balance': true } },
  });
