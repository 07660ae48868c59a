/** Whether vLLM's workers can hand over their KV cache. */
import { groupBy, sum } from '../../data.js';
import { error, type Finding } from '../../finding.js';
import { isBefore } from '../../flags/image-version.js';
import { reportIfRefused } from '../checking.js';
import type { Server, Subject } from '../engine.js';
import { transferOf } from './transfer.js';

export const placeOf = ({ spelling }: Server): string => spelling('kv-transfer-config', 'connector') ?? 'transfer';

export function* connectorMismatch(allocation: Subject): Iterable<Finding> {
  const [prefill, decode] = allocation.servers;
  if (!prefill || !decode) return;
  const [sender, receiver] = [prefill, decode].map(({ role }) => transferOf(role, allocation.deployment));
  if (!sender || !receiver) return;
  const remedy = 'Choose the connector once, with .transfer().';
  if (sender.transfer !== receiver.transfer) {
    const cause = `prefill sends its KV cache with ${sender.transfer}, but decode expects it with ${receiver.transfer}.`;
    yield error('kv-mismatch', placeOf(decode), cause, remedy);
  } else if (sender.transfer === 'mooncake' && (sender.kvRole === 'kv_consumer' || receiver.kvRole === 'kv_producer')) {
    const cause = 'Mooncake moves no KV cache if the kv_role of prefill is kv_consumer, or that of decode kv_producer.';
    yield error('kv-mismatch', placeOf(decode), cause, remedy);
  }
}

/** The first release in which only a `kv_producer` may have each size above 1. */
const producerOnlySince = [
  ['pcp', '0.29.0'],
  ['pp', '0.35.0'],
] as const;

export function* nixlRole(allocation: Subject): Iterable<Finding> {
  for (const server of allocation.servers) {
    const { role, layout } = server;
    const connector = transferOf(role, allocation.deployment);
    if (connector?.transfer !== 'nixl' || connector.kvRole === 'kv_producer') continue;
    for (const [size, since] of producerOnlySince) {
      const report = layout[size] > 1 && reportIfRefused(allocation, role, (release) => !isBefore(release, since));
      if (!report) continue;
      yield report(
        'transfer-layout',
        placeOf(server),
        `From vLLM ${since}, NIXL allows ${size} only in a kv_producer, and ${role.name} has ${size} ${layout[size]}.`,
        {
          prefill: 'Make that its kv_role.',
          decode: `Use a layout without ${size}.`,
          agg: "It needs no connector: use .engine('vllm', { connector: null }).",
        }[role.name],
      );
    }
  }
}

export function* sharedIdentity(allocation: Subject): Iterable<Finding> {
  const byId = groupBy(allocation.servers, ({ flags }) => flags.object('kv-transfer-config').engine_id);
  for (const [id, servers] of byId) {
    const workers = sum(servers.map(({ role }) => role.workers));
    if (!id || workers < 2 || allocation.deployment.roles.length < 2) continue;
    yield error(
      'shared-identity',
      servers[0].spelling('kv-transfer-config'),
      `${workers} workers share the engine_id ${String(id)}, so a peer reads KV cache from the wrong one.`,
      'Leave it out, and each makes its own.',
    );
  }
}
