import { completion, type Proofs } from '../../launch/proofs.js';
import type { Allocation } from '../../schema/allocation.js';
import type { Role } from '../../schema/deployment.js';
import { spreadsReplicas } from '../launching.js';
import { flagSet } from './flags.js';
import { transferOf } from './transfer.js';

const promptTokens = (source: string): string[] => [`vllm:prompt_tokens_by_source_total{source=~"${source}"}`];

/** Requests and prompt tokens prove no transfer: a decode worker that computes a prompt again counts them too. */
const transferCounters = {
  kvReceived: promptTokens('external_kv_transfer'),
  kvLost: ['vllm:nixl_num_failed_transfers_total'],
  // Without the hits of decode's own prefix cache, which would hide what it computes.
  needed: promptTokens('external_kv_transfer|local_compute'),
  computed: promptTokens('local_compute'),
};

export function proofs(allocation: Allocation): Proofs {
  const { deployment } = allocation;
  const { roles } = deployment;
  const disagg = roles.length > 1;
  const transfers = roles.map((role) => transferOf(role, deployment)?.transfer);
  // Other connectors may die on a request that no router sent, and count KV cache that they only meant to fetch.
  const isKnown = !disagg || transfers.every((transfer) => transfer === 'nixl' || transfer === 'mooncake');
  const reach = { page: '/metrics', generation: isKnown ? completion : undefined } as const;
  if (roles.some(({ flags }) => flagSet(flags).on('disable-log-stats')))
    return { ...reach, counters: {}, gap: 'With disable-log-stats, vLLM keeps no counters.' };
  const hasManyServers = (role: Role): boolean =>
    spreadsReplicas(allocation, role) || (role.layout.dp > 1 && deployment.engineOptions.dp_launch_mode === 'per_gpu');
  return {
    ...reach,
    counters: {
      requests: ['vllm:request_success_total{finished_reason=~"length|stop"}'],
      tokens: ['vllm:prompt_tokens_total', 'vllm:generation_tokens_total'],
      held: ['vllm:num_requests_running', 'vllm:num_requests_waiting'],
      errors: ['vllm:request_success_total{finished_reason=~"error"}', 'http_requests_total{status=~"5xx"}'],
      ...(disagg && transferCounters),
    },
    partial: deployment.frontend.kind !== 'none' && roles.some(hasManyServers) ? ['requests'] : [],
    gap: isKnown ? undefined : "vLLM's counters show that KV cache arrived only under NIXL and Mooncake.",
  };
}
