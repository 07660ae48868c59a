import { defined } from '../../flags/flag-set.js';
import type { Parallelism, Speculation } from '../../schema/deployment.js';
import type { Flags, Json, JsonObject } from '../../schema/values.js';
import type { Lowered, RoleIntent } from '../engine.js';
import { aboveOne, cannot, choose, draftModelOf, gbPerRank, refuseSizes, requireAllRanks } from '../lowering.js';

const engine = 'TensorRT-LLM';

/** It counts accepted drafts, which is one less than an acceptance length. */
export const acceptedDrafts = 'TLLM_SPEC_DECODE_FORCE_NUM_ACCEPTED_TOKENS';
const transceivers = { nixl: 'NIXL', ucx: 'UCX', mooncake: 'MOONCAKE' } as const;

function layoutFlags(layout: Parallelism): Flags {
  const { tp, ep, dp, pp, dcp, dwdp } = layout;
  refuseSizes(engine, layout, ['pcp']);
  requireAllRanks(engine, layout, 'dp');
  if (dp > 1 && dcp === tp) throw cannot(engine, `ranks left for DP attention at dcp ${dcp}`, 'Lower the dcp.');
  if (tp % dcp !== 0) throw cannot(engine, `dcp ${dcp} within ${tp} ranks`, `Use a dcp that divides ${tp}.`);
  return defined<Json>({
    // TensorRT-LLM multiplies its two sizes, where a layout's dcp splits its tp.
    tensor_parallel_size: (tp / dcp) * dwdp,
    // With none given, it would choose one by itself.
    moe_expert_parallel_size: ep,
    // A DWDP group is one MPI world of attention replicas.
    enable_attention_dp: dp > 1 || dwdp > 1 || undefined,
    pipeline_parallel_size: aboveOne(pp),
    context_parallel_size: aboveOne(dcp),
    cp_config: dcp > 1 ? { cp_type: 'HELIX' } : undefined,
    dwdp_config: dwdp > 1 ? { dwdp_size: dwdp, num_groups: 1 } : undefined,
  });
}

function speculativeConfig(speculation: Speculation): JsonObject {
  const types = { mtp: 'MTP', eagle3: 'Eagle3', draft: 'DraftTarget' };
  return defined<Json>({
    decoding_type: choose(engine, 'speculation', types, speculation.method),
    [speculation.method === 'mtp' ? 'num_nextn_predict_layers' : 'max_draft_len']: speculation.steps,
    speculative_model: draftModelOf(speculation),
  });
}

export function lower(intent: RoleIntent): Lowered {
  const { role, speculation, acceptance, transfer, offload, servedName } = intent;
  const cache = defined<Json>({
    enable_block_reuse: intent.prefixCaching,
    ...(offload &&
      role !== 'decode' &&
      choose(engine, 'offload backend', { native: { host_cache_size: gbPerRank(intent) * 1e9 } }, offload.backend)),
  });
  return {
    flags: defined<Json>({
      ...layoutFlags(intent.layout),
      max_seq_len: intent.context,
      kv_cache_config: Object.keys(cache).length > 0 ? cache : undefined,
      // A disaggregated worker with no transceiver refuses every request.
      cache_transceiver_config:
        role === 'agg'
          ? undefined
          : { backend: transfer ? choose(engine, 'KV transfer', transceivers, transfer) : 'DEFAULT' },
      speculative_config: speculation && speculativeConfig(speculation),
    }),
    env: acceptance === undefined ? {} : { [acceptedDrafts]: (acceptance - 1).toFixed(2) },
    options: defined({ served_model_name: servedName }),
  };
}
