import { defined } from '../../flags/flag-set.js';
import type { Speculation } from '../../schema/deployment.js';
import type { Flags, Json } from '../../schema/values.js';
import type { Lowered, RoleIntent } from '../engine.js';
import { aboveOne, cannot, choose, draftModelOf, gbPerRank } from '../lowering.js';
import { isDeepSeekV4 } from '../rules.js';
import { flagSet } from './flags.js';

export const transferBackends = { nixl: 'nixl', mooncake: 'mooncake', mori: 'mori' } as const;
const algorithms = { mtp: 'EAGLE', eagle: 'EAGLE', eagle3: 'EAGLE3', dspark: 'DSPARK', draft: 'STANDALONE' };

function layoutFlags({ layout: { tp, ep, dp, pp, dcp, pcp, dwdp }, image = '', architecture }: RoleIntent): Flags {
  // SGLang 1.0 refuses the older spelling of DP attention.
  const isFromOne = /sglang[^/:]*:v[1-9]\d*\./.test(image);
  return defined<Json>({
    // SGLang carves context-parallel and DWDP ranks out of tp-size, where a layout adds them.
    'tp-size': tp * pcp * dwdp,
    'ep-size': aboveOne(ep),
    ...(dp > 1 && (isFromOne ? { 'attn-dp-size': dp } : { 'dp-size': dp, 'enable-dp-attention': true })),
    'pp-size': aboveOne(pp),
    'dcp-size': aboveOne(dcp),
    'attn-cp-size': aboveOne(pcp),
    ...(pcp > 1 && { 'enable-prefill-cp': true, 'cp-strategy': isDeepSeekV4(architecture) ? 'interleave' : 'zigzag' }),
    'dwdp-size': aboveOne(dwdp),
  });
}

function speculationFlags(speculation: Speculation, { layout }: RoleIntent): Flags {
  return defined<Json>({
    'speculative-algorithm': algorithms[speculation.method],
    'speculative-draft-model-path': draftModelOf(speculation),
    // DSpark drafts a whole block in one step.
    ...(speculation.method === 'dspark'
      ? { 'speculative-dspark-block-size': speculation.steps }
      : { 'speculative-eagle-topk': 1, 'speculative-num-steps': speculation.steps }),
    'speculative-num-draft-tokens': speculation.steps + 1,
    'enable-dp-lm-head': (speculation.method === 'dspark' && layout.dp > 1) || undefined,
  });
}

function transferFlags({ transfer, rdmaDevices = [] }: RoleIntent): Flags {
  return defined({
    'disaggregation-transfer-backend': transfer && choose('SGLang', 'KV transfer', transferBackends, transfer),
    // NIXL finds its own devices.
    'disaggregation-ib-device': transfer !== 'nixl' && rdmaDevices.length > 0 ? rdmaDevices.join(',') : undefined,
  });
}

/** DeepSeek-V4's pool is sized only as a multiple of the GPU's, which no budget in bytes can be turned into. */
function hicacheSize(intent: RoleIntent): Flags {
  if (!isDeepSeekV4(intent.architecture)) return { 'hicache-size': gbPerRank(intent) };
  const own = flagSet(intent.flags ?? {});
  if (own.get('hicache-ratio') ?? own.get('hicache-size')) return {};
  throw cannot(
    'SGLang',
    "size in bytes for DeepSeek-V4's HiCache",
    `Set the flag hicache-ratio, so that the GPU's pool times the ratio stays within ${gbPerRank(intent)} GB for each rank.`,
  );
}

export function lower(intent: RoleIntent): Lowered {
  const { role, speculation, acceptance, offload } = intent;
  if (speculation && intent.layout.dwdp > 1)
    throw cannot('SGLang', 'speculation under DWDP', "Give the speculation roles: ['decode'].");
  const hicache = { 'enable-hierarchical-cache': true };
  return {
    flags: defined<Json>({
      'served-model-name': intent.servedName,
      ...layoutFlags(intent),
      'context-length': intent.context,
      'disable-radix-cache': intent.prefixCaching === false || undefined,
      ...(role !== 'agg' && transferFlags(intent)),
      ...(speculation && speculationFlags(speculation, intent)),
      ...(offload &&
        role !== 'decode' && {
          ...choose('SGLang', 'offload backend', { hicache }, offload.backend),
          ...hicacheSize(intent),
        }),
    }),
    env:
      acceptance === undefined
        ? {}
        : {
            SGLANG_SIMULATE_ACC_LEN: String(acceptance),
            SGLANG_SIMULATE_ACC_METHOD: 'match-expected',
            SGLANG_SIMULATE_ACC_TOKEN_MODE: 'real-draft-token',
          },
  };
}
