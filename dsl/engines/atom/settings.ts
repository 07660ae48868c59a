import { dashed, defined, FlagSet } from '../../flags/flag-set.js';
import type { Flags, Json } from '../../schema/values.js';
import type { Lowered, RoleFacts, RoleIntent, RoleSettings } from '../engine.js';
import {
  choose,
  draftModelOf,
  lmcacheEnv,
  oneGpu,
  refuseSizes,
  requireAllRanks,
  speculationFacts,
} from '../lowering.js';

/** ATOM spells these with underscores, and older releases accept nothing else. */
const underscored = ['kv_cache_dtype', 'enable_prefix_caching', 'no-enable_prefix_caching', 'online_quant_config'];

export const canonicalFlag = (flag: string): string =>
  underscored.find((each) => dashed(each) === dashed(flag)) ?? flag;

export const flagSet = (flags: Flags): FlagSet => new FlagSet(flags, canonicalFlag);

export function lower(intent: RoleIntent): Lowered {
  const { role, layout, speculation, transfer, offload } = intent;
  refuseSizes('ATOM', layout, ['pp', 'dcp', 'pcp', 'dwdp']);
  requireAllRanks('ATOM', layout, 'ep');
  requireAllRanks('ATOM', layout, 'dp');
  // The launch adds its one KV transfer, and the tensor-parallel size.
  if (transfer) choose('ATOM', 'KV transfer', { mooncake: true }, transfer);
  const offloading =
    offload && role !== 'decode'
      ? choose(
          'ATOM',
          'offload backend',
          { lmcache: { kv_connector: 'lmcache_offload', kv_role: 'offload' } },
          offload.backend,
        )
      : undefined;
  return {
    flags: defined<Json>({
      // No served name: releases before 0.1.6 refuse the flag, and clients ask the server for its name.
      'enable-expert-parallel': layout.ep > 1 || undefined,
      'enable-dp-attention': layout.dp > 1 || undefined,
      'max-model-len': intent.context,
      enable_prefix_caching: intent.prefixCaching,
      method:
        speculation &&
        choose('ATOM', 'speculation', { mtp: 'mtp', eagle3: 'eagle3', dspark: 'dspark' }, speculation.method),
      'draft-model': speculation && draftModelOf(speculation),
      'num-speculative-tokens': speculation?.steps,
      'spec-decode-acceptance-length': intent.acceptance,
      'extra-kv-connectors': offloading && [offloading],
    }),
    env: offloading ? lmcacheEnv(intent) : {},
  };
}

export function read({ gpus, ...settings }: RoleSettings & { readonly gpus: number }): RoleFacts {
  const flags = flagSet(settings.flags);
  const dp = flags.on('enable-dp-attention') ? gpus : 1;
  const cap = flags.number('max-num-seqs');
  return {
    layout: { ...oneGpu, tp: gpus, ep: flags.on('enable-expert-parallel') ? gpus : 1, dp },
    worldSize: gpus,
    servedName: flags.text('served-model-name'),
    context: flags.number('max-model-len'),
    admission: cap && cap * dp,
    prefixCaching: !flags.on('no-enable_prefix_caching'),
    speculation: flags.text('method') ? speculationFacts(false, flags.number('num-speculative-tokens')) : undefined,
    draftModel: flags.text('draft-model'),
    acceptance: flags.number('spec-decode-acceptance-length'),
  };
}
