import { error, type Finding } from '../../finding.js';
import type { Subject } from '../engine.js';

export function* sharedRendezvous({ servers, placement: { workers } }: Subject): Iterable<Finding> {
  const bindings = servers.flatMap(({ role, layout, env }) =>
    workers
      .filter((worker) => worker.role === role.name && layout.dp > 1)
      .map(({ shares }) => `${shares[0].node}:${env.ATOM_DP_MASTER_PORT ?? 29500}`),
  );
  if (new Set(bindings).size === bindings.length) return;
  yield error(
    'fixed-port',
    undefined,
    'ATOM workers with DP attention share a node, where each would gather its ranks on the same port.',
    'Use .spread(), or workers that fill a node.',
  );
}

export function crowdedProducers({ placement: { workers } }: Subject): string | undefined {
  const producers = workers.filter(({ role, shares }) => role === 'prefill' && shares[0].gpus.length > 1);
  if (new Set(producers.map(({ shares }) => shares[0].node)).size === producers.length) return undefined;
  return 'srtctl gives each ATOM prefill worker one handshake port, though each rank binds its own. Use .spread().';
}
