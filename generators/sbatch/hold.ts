import { proofsOf } from '../../dsl/assembly/worker-probes.js';
import type { Launch } from '../../dsl/launch/launch.js';
import { proofEnv } from '../../dsl/launch/proofs.js';
import { httpUrl } from '../../dsl/launch/text.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { call, envLines, words } from './shell.js';

/** How long a worker's counters may take to answer. */
const readSeconds = '30';

/** A job with no stages holds its servers at once, and any other if a stage fails. */
export function holdLines(allocation: Allocation, { endpoint, client }: Launch): string[] {
  const { hold, stages } = allocation;
  if (!hold) return [];
  const { page, counters } = proofsOf(allocation);
  const { requests, tokens, held } = counters;
  return [
    call(
      words(stages.length > 0 ? 'hold_on_failure' : 'hold_servers', '--for', hold.seconds, '--idle', hold.idleSeconds),
      words('--endpoint', httpUrl(endpoint.node, endpoint.port, '')),
      words('--counters', client.env.AIPERF_SERVER_METRICS_URLS!),
      ...envLines({ STALL_SECONDS: readSeconds, ...proofEnv({ page, counters: { requests, tokens, held } }) }),
    ),
  ];
}
