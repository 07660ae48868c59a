import { defined } from '../../flags/flag-set.js';
import { imageFlags } from '../../flags/image-flags.js';
import type { Parallelism, Speculation } from '../../schema/deployment.js';
import type { Flags, Json, JsonObject } from '../../schema/values.js';
import type { Lowered, RoleIntent } from '../engine.js';
import { aboveOne, cannot, draftModelOf, refuseSizes, requireAllRanks } from '../lowering.js';
import { lowerConnectors } from './connectors.js';
import { lacksDeviceIds } from './flags.js';

function layoutFlags(layout: Parallelism): Flags {
  const { tp, ep, dp, pp, dcp, pcp } = layout;
  refuseSizes('vLLM', layout, ['dwdp']);
  requireAllRanks('vLLM', layout, 'ep');
  if (tp % dp !== 0)
    throw cannot('vLLM', `way to split ${tp} ranks into ${dp} replicas`, `Use a dp that divides ${tp}.`);
  return defined<Json>({
    // vLLM multiplies its two sizes, where a layout's dp splits its tp.
    'tensor-parallel-size': tp / dp,
    'data-parallel-size': aboveOne(dp),
    'enable-expert-parallel': ep > 1 || undefined,
    'pipeline-parallel-size': aboveOne(pp),
    'decode-context-parallel-size': aboveOne(dcp),
    'prefill-context-parallel-size': aboveOne(pcp),
  });
}

function speculativeConfig(speculation: Speculation, acceptance: number | undefined): JsonObject {
  return defined<Json>({
    method: speculation.method === 'draft' ? 'draft_model' : speculation.method,
    model: draftModelOf(speculation),
    num_speculative_tokens: speculation.steps,
    rejection_sample_method: acceptance === undefined ? undefined : 'synthetic',
    synthetic_acceptance_length: acceptance,
  });
}

export function lower(intent: RoleIntent): Lowered {
  const connectors = lowerConnectors(intent);
  const needsMask =
    intent.gpusPerNode !== undefined && lacksDeviceIds(imageFlags('vllm', intent.image, []), intent.image);
  return {
    ...connectors,
    ...(needsMask && { options: { ...connectors.options, set_visible_devices: true } }),
    flags: defined<Json>({
      'served-model-name': intent.servedName,
      ...layoutFlags(intent.layout),
      'max-model-len': intent.context,
      'enable-prefix-caching': intent.prefixCaching,
      'speculative-config': intent.speculation && speculativeConfig(intent.speculation, intent.acceptance),
      ...connectors.flags,
    }),
  };
}
