/** The values that vLLM settles on before it checks them. */
import { numberOf } from '../../flags/flag-set.js';
import type { JsonObject } from '../../schema/values.js';
import type { Worker } from '../rules.js';
import { speculativeConfig } from './read.js';
import { connectorsOf, transferAmong, type TransferConnector } from './transfer.js';

export interface Derived {
  readonly drafts: Partial<JsonObject>;
  /** Every connector's config, those inside a MultiConnector too. */
  readonly connectors: readonly JsonObject[];
  readonly sender: TransferConnector | undefined;
  /** The ranks of one attention replica, which vLLM calls its tensor-parallel size. */
  readonly ranks: number;
  readonly attention: string | undefined;
  readonly moeBackend: string | undefined;
  readonly redundantExperts: number;
}

export function derive({ role, flags, layout, allocation: { deployment } }: Worker): Derived {
  const attention = flags.text('attention-backend') ?? flags.object('attention-config').backend;
  const connectors = connectorsOf(role, deployment);
  return {
    drafts: speculativeConfig(flags),
    connectors,
    sender: transferAmong(connectors),
    ranks: layout.tp / layout.dp,
    attention: typeof attention === 'string' && !/^auto$/i.test(attention) ? attention.toUpperCase() : undefined,
    moeBackend: flags.text('moe-backend') ?? flags.object('kernel-config').moe_backend?.toString(),
    redundantExperts: numberOf(flags.object('eplb-config').num_redundant_experts) ?? 0,
  };
}
