import { type FlagSet, numberOf } from '../../flags/flag-set.js';
import type { JsonObject } from '../../schema/values.js';
import type { RoleFacts, RoleSettings } from '../engine.js';
import { speculationFacts } from '../lowering.js';
import { flagSet, withDottedKeysFolded } from './flags.js';
import { transferIn } from './transfer.js';

export const speculativeConfig = (flags: FlagSet): Partial<JsonObject> => ({
  method: flags.get('spec-method'),
  model: flags.get('spec-model'),
  num_speculative_tokens: flags.get('spec-tokens'),
  ...flags.object('speculative-config'),
});

export function read(settings: RoleSettings & { readonly options?: JsonObject }): RoleFacts {
  const flags = flagSet(withDottedKeysFolded(settings.flags));
  const dp = flags.size('data-parallel-size');
  const tp = flags.size('tensor-parallel-size') * dp;
  const pp = flags.size('pipeline-parallel-size');
  const pcp = flags.size('prefill-context-parallel-size');
  const ep = flags.on('enable-expert-parallel') ? tp : 1;
  const cap = flags.number('max-num-seqs');
  const context = flags.number('max-model-len');
  const speculative = speculativeConfig(flags);
  return {
    layout: { tp, ep, dp, pp, dcp: flags.size('decode-context-parallel-size'), pcp, dwdp: 1 },
    worldSize: tp * pp * pcp,
    servedName: flags.text('served-model-name'),
    context: context !== undefined && context > 0 ? context : undefined,
    admission: cap && cap * dp,
    prefixCaching: !flags.on('no-enable-prefix-caching'),
    speculation:
      speculative.method || speculative.model
        ? speculationFacts(speculative.method === 'draft_model', numberOf(speculative.num_speculative_tokens))
        : undefined,
    draftModel: speculative.model?.toString(),
    acceptance: numberOf(speculative.synthetic_acceptance_length),
    transfer: transferIn(settings.flags, flags.get('connector') ?? settings.options?.connector)?.transfer,
  };
}
