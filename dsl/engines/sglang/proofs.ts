import { completion, type Proofs } from '../../launch/proofs.js';
import type { Allocation } from '../../schema/allocation.js';
import { spreadsReplicas } from '../launching.js';
import { flagSet } from './flags.js';

const transferCounters = {
  // Decode's own counts of transfers take in health checks.
  kvSent: ['sglang:kv_transfer_total_mb_count'],
  kvLost: ['sglang:num_transfer_failed_reqs_total', 'sglang:num_bootstrap_failed_reqs_total'],
  needed: ['sglang:prompt_tokens_total'],
  computed: ['sglang:realtime_tokens_total{mode=~"prefill_compute"}'],
};

export function proofs(allocation: Allocation): Proofs {
  const { roles } = allocation.deployment;
  const flags = roles.map((role) => flagSet(role.flags));
  const disagg = roles.length > 1;
  const page = '/metrics';
  if (flags.some((each) => each.on('grpc-mode')))
    return { page, counters: {}, gap: 'With grpc-mode, an SGLang worker has no page of counters.' };
  // A prefill or decode worker refuses a request that names no peer, and this page makes up one.
  const generation = disagg ? 'GET /health_generate' : completion;
  if (flags.some((each) => each.get('enable-metrics') !== undefined && !each.on('enable-metrics')))
    return { page, generation, counters: {}, gap: 'Without enable-metrics, SGLang keeps no counters.' };
  return {
    page,
    generation,
    counters: {
      // It takes in those that the scheduler refused, so failures are counted beside it.
      requests: ['sglang:num_requests_total'],
      // The scheduler's own token counts rise with every health check.
      tokens: ['sglang:time_to_first_token_seconds_count', 'sglang:inter_token_latency_seconds_count'],
      held: ['sglang:num_running_reqs', 'sglang:num_queue_reqs'],
      errors: ['sglang:http_responses_total{status_code=~"5.."}'],
      ...(disagg && transferCounters),
    },
    partial: disagg && spreadsReplicas(allocation, roles[0]!) ? ['kvSent'] : [],
  };
}
