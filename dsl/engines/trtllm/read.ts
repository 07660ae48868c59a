import { FlagSet, numberOf } from '../../flags/flag-set.js';
import { transferName } from '../../schema/deployment.js';
import type { JsonObject } from '../../schema/values.js';
import type { RoleFacts, RoleSettings } from '../engine.js';
import { speculationFacts } from '../lowering.js';
import { acceptedDrafts } from './lower.js';

export function read(settings: RoleSettings & { readonly options?: JsonObject }): RoleFacts {
  const flags = new FlagSet(settings.flags);
  const dcp = flags.size('context_parallel_size');
  const dwdp = new FlagSet(flags.object('dwdp_config')).size('dwdp_size');
  const ranks = flags.size('tensor_parallel_size');
  const replicas = flags.on('enable_attention_dp') ? ranks : 1;
  const tp = Math.ceil(ranks / dwdp) * dcp;
  const pp = flags.size('pipeline_parallel_size');
  const ep = flags.size('moe_expert_parallel_size');
  const cap = flags.number('max_batch_size');
  const speculative = flags.object('speculative_config');
  const steps = numberOf(speculative.max_draft_len ?? speculative.num_nextn_predict_layers);
  const accepted = numberOf(settings.env[acceptedDrafts]);
  const backend = String(flags.object('cache_transceiver_config').backend).toLowerCase();
  return {
    layout: { tp, ep, dp: replicas > 1 ? tp : 1, pp, dcp, pcp: 1, dwdp },
    worldSize: ranks * dcp * pp,
    servedName: new FlagSet(settings.options ?? {}).text('served_model_name'),
    context: flags.number('max_seq_len'),
    admission: cap && cap * replicas,
    prefixCaching: flags.object('kv_cache_config').enable_block_reuse !== false,
    speculation: speculative.decoding_type
      ? speculationFacts(speculative.decoding_type === 'DraftTarget', steps)
      : undefined,
    draftModel: (speculative.speculative_model ?? speculative.speculative_model_dir)?.toString(),
    acceptance: accepted ? Number((accepted + 1).toFixed(6)) : undefined,
    transfer: transferName.options.find((each) => each === backend),
  };
}
