import { type FlagSet, numberOf } from '../../flags/flag-set.js';
import type { Parallelism } from '../../schema/deployment.js';
import type { RoleFacts, RoleSettings } from '../engine.js';
import { oneGpu, speculationFacts } from '../lowering.js';
import { flagSet } from './flags.js';
import { transferBackends } from './lower.js';

/** With one of these, SGLang spreads the experts over all ranks whatever `ep-size` says. */
const allToAllBackends = ['deepep', 'mooncake', 'mori', 'megamoe', 'nixl', 'flashinfer', 'pplx', 'ascend_fuseep'];

function layoutOf(flags: FlagSet): Parallelism {
  const ranks = flags.size('tp-size');
  const pp = flags.size('pp-size');
  const dwdp = flags.size('dwdp-size');
  if (dwdp > 1) return { ...oneGpu, tp: Math.ceil(ranks / dwdp), pp, dwdp };
  const pcp = flags.size('attn-cp-size');
  return {
    tp: Math.ceil(ranks / pcp),
    ep: allToAllBackends.includes(flags.text('moe-a2a-backend') ?? '') ? ranks : flags.size('ep-size'),
    dp: flags.on('enable-dp-attention') ? flags.size('dp-size') : flags.size('attn-dp-size'),
    pp,
    dcp: flags.size('dcp-size'),
    pcp,
    dwdp,
  };
}

export function read(settings: RoleSettings): RoleFacts {
  const flags = flagSet(settings.flags);
  // Without DP attention, dp-size starts whole copies of the model.
  const copies = flags.on('enable-dp-attention') ? 1 : flags.size('dp-size');
  const cap = flags.number('max-running-requests');
  const algorithm = flags.text('speculative-algorithm')?.toUpperCase();
  const acceptance = numberOf(settings.env.SGLANG_SIMULATE_ACC_LEN);
  return {
    layout: layoutOf(flags),
    worldSize: flags.size('tp-size') * flags.size('pp-size') * copies,
    servedName: flags.text('served-model-name'),
    context: flags.number('context-length'),
    admission: cap && cap * copies,
    prefixCaching: !flags.on('disable-radix-cache'),
    speculation: algorithm
      ? speculationFacts(
          algorithm === 'STANDALONE',
          flags.number('speculative-dspark-block-size') ?? flags.number('speculative-num-steps'),
        )
      : undefined,
    draftModel: flags.text('speculative-draft-model-path'),
    acceptance: acceptance !== undefined && acceptance > 0 ? acceptance : undefined,
    transfer: Object.values(transferBackends).find((each) => each === flags.text('disaggregation-transfer-backend')),
  };
}
