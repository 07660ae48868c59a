/** Whether vLLM's workers can hand over their KV cache. */
import { groupBy, sum } from '../../data.js';
import { error, type Finding } from '../../finding.js';
import type { Server, Subject } from '../engine.js';

export const placeOf = ({ spelling }: Server): string => spelling('kv-transfer-config', 'connector') ?? 'transfer';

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
