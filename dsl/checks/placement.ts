import { groupBy, sum } from '../data.js';
import { error, type Finding, warning } from '../finding.js';
import type { Placement } from '../launch/placement.js';
import { place } from '../placement/place.js';
import type { Allocation } from '../schema/allocation.js';
import { type Server, serversOf } from '../servers.js';

function* idleGpus({ cluster, deployment }: Allocation, { workerNodes, components }: Placement): Iterable<Finding> {
  const perNode = cluster.gpu?.perNode;
  if (!perNode || deployment.spread || components.length > 1) return;
  const idle = workerNodes.length * perNode - sum(deployment.roles.map(({ workers, gpus }) => workers * gpus));
  if (idle < perNode) return;
  yield warning(
    'idle-gpus',
    'role',
    `${idle} of the ${workerNodes.length * perNode} GPUs on the worker nodes run nothing, which is a node's worth or more.`,
    'Leave node counts out, colocate decode, or choose workers that fill their nodes.',
  );
}

/** The ports that a role's own flags make each of its workers bind, by flag. */
function literalPorts({ role, flags }: Server, { deployment }: Allocation): [flag: string, port: string][] {
  const isSglang = deployment.engine === 'sglang';
  const events = flags.object('kv-events-config').endpoint;
  const ports = {
    port: isSglang && deployment.frontend.kind !== 'dynamo' && flags.number('port'),
    'disaggregation-bootstrap-port':
      isSglang && role.name === 'prefill' && flags.number('disaggregation-bootstrap-port'),
    'kv-events-config': typeof events === 'string' && /^tcp:\/\/\*:(\d+)$/.exec(events)?.[1],
  };
  return Object.entries(ports).flatMap(([flag, port]) => (port ? [[flag, String(port)]] : []));
}

function* fixedPorts(allocation: Allocation, { workers }: Placement): Iterable<Finding> {
  const bindings = serversOf(allocation).flatMap((server) =>
    literalPorts(server, allocation).flatMap(([flag, port]) =>
      workers
        .filter(({ role }) => role === server.role.name)
        .map(({ shares }) => ({ server, flag, port, node: shares[0].node })),
    ),
  );
  const clash = [...groupBy(bindings, ({ node, port }) => `${node}:${port}`).values()].find((each) => each.length > 1);
  const remedy = 'Leave it out, and each worker is given a port of its own.';
  if (clash) {
    const [{ server, flag, port }] = clash;
    yield error(
      'fixed-port',
      server.spelling(flag),
      `${flag} makes ${clash.length} workers on one node bind port ${port}.`,
      remedy,
    );
  } else if (allocation.deployment.frontend.kind === 'sglang-router') {
    const routed = bindings.find(({ flag }) => flag !== 'kv-events-config');
    if (!routed) return;
    const cause = `${routed.flag} is ${routed.port}, but srtctl tells the router the port that it chose itself.`;
    yield warning('fixed-port', routed.server.spelling(routed.flag), cause, remedy);
  }
}

function* atomRendezvous(allocation: Allocation, { workers }: Placement): Iterable<Finding> {
  const bindings = serversOf(allocation, 'atom').flatMap(({ role, layout, env }) =>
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

export function* placementUse(allocation: Allocation): Iterable<Finding> {
  const placement = place(allocation);
  yield* idleGpus(allocation, placement);
  yield* fixedPorts(allocation, placement);
  yield* atomRendezvous(allocation, placement);
}

export function* sharedIdentity(allocation: Allocation): Iterable<Finding> {
  const byId = groupBy(serversOf(allocation, 'vllm'), ({ flags }) => flags.object('kv-transfer-config').engine_id);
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
