import { groupBy, sum } from '../data.js';
import type { Server, Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { error, type Finding, warning } from '../finding.js';
import { isDirect, wrapperOf } from '../frontends/index.js';

export function* idleGpus({ cluster, deployment, placement }: Subject): Iterable<Finding> {
  const { workerNodes, components } = placement;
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
function literalPorts({ role, flags }: Server, { deployment }: Subject): [flag: string, port: string][] {
  const chosen = engines[deployment.engine].portFlags?.(role, deployment) ?? [];
  const events = flags.object('kv-events-config').endpoint;
  const ports = {
    ...Object.fromEntries(chosen.map((flag) => [flag, flags.number(flag)])),
    'kv-events-config': typeof events === 'string' && /^tcp:\/\/\*:(\d+)$/.exec(events)?.[1],
  };
  return Object.entries(ports).flatMap(([flag, port]) => (port ? [[flag, String(port)]] : []));
}

export function* fixedPorts(allocation: Subject): Iterable<Finding> {
  const bindings = allocation.servers.flatMap((server) =>
    literalPorts(server, allocation).flatMap(([flag, port]) =>
      allocation.placement.workers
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
  } else if (!isDirect(allocation.deployment) && !wrapperOf(allocation.deployment)) {
    const routed = bindings.find(({ flag }) => flag !== 'kv-events-config');
    if (!routed) return;
    const cause = `${routed.flag} is ${routed.port}, but srtctl tells the router the port that it chose itself.`;
    yield warning('fixed-port', routed.server.spelling(routed.flag), cause, remedy);
  }
}
