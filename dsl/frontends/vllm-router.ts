import { FlagSet } from '../engines/flag-set.js';
import { connectorOf, transferOf } from '../engines/vllm/transfer.js';
import { flagLines, repeatedLines } from '../launch/argv.js';
import { setupOf } from '../launch/setup.js';
import type { WorkerServer } from '../launch/workers.js';
import { fixedPorts } from '../placement/ports.js';
import { Problem } from '../problem.js';
import type { Deployment, Transfer } from '../schema/deployment.js';
import type { Flags } from '../schema/values.js';
import type { Frontend } from './frontend.js';
import { registeredWorkers, targetLines } from './static-router.js';

const protocols: Partial<Record<Transfer, string>> = { nixl: 'nixl', mooncake: 'mooncake', mori: 'moriio' };

const workersRegister = (deployment: Deployment): boolean =>
  deployment.roles.every((role) => connectorOf(role, deployment) === 'moriio');

/** The protocol that prefill's connector expects of the router, if it is one that the router knows. */
function protocolOf(deployment: Deployment): string | undefined {
  const prefill = deployment.roles.find((role) => role.name === 'prefill');
  const connector = prefill && transferOf(prefill, deployment);
  return connector && protocols[connector.transfer];
}

/** The router speaks NIXL's protocol by default. With the wrong one, decode quietly computes each prompt again. */
function protocolFlags(deployment: Deployment): Flags {
  const protocol = protocolOf(deployment);
  const own = new FlagSet(deployment.frontend.flags).text('kv-connector');
  if (protocol && own && own !== protocol)
    throw new Problem(
      'frontend',
      `vllm-router's kv-connector is ${own}, but the workers use ${protocol}, so no KV cache would move. ` +
        'Leave the flag out: it follows from the workers.',
    );
  return !protocol || protocol === 'nixl' || own || workersRegister(deployment) ? {} : { 'kv-connector': protocol };
}

/** The flags that the launch gives vllm-router and srtctl would not. */
export function recipeRouterFlags(deployment: Deployment): Flags {
  return deployment.frontend.kind === 'vllm-router' ? protocolFlags(deployment) : {};
}

/** The router can address each replica behind a port, but only if every port has as many and is a whole worker. */
function replicasPerServer(servers: readonly WorkerServer[]): number {
  if (servers.some((server) => !server.leader)) return 1;
  const counts = [...new Set(servers.map((server) => server.replicas ?? 1))];
  if (counts.length > 1)
    throw new Problem(
      'frontend',
      `vllm-router takes one data-parallel size for all workers, but these have ${counts.join(' and ')}. ` +
        'Give both roles the same dp, or use the dynamo frontend.',
    );
  return counts[0] ?? 1;
}

export const vllmRouter: Frontend = (job, servers, port) => {
  const { deployment, slurm } = job.allocation;
  const discovers = workersRegister(deployment);
  if (discovers && (deployment.frontend.nginx || job.placement.frontend !== job.placement.head))
    throw new Problem(
      'frontend',
      "MoRI workers register with one router on the head node. Leave out the frontend's nginx and node.",
    );
  const replicas = replicasPerServer(servers);
  const disaggregation = '--vllm-pd-disaggregation';
  const discovery = { 'kv-connector': 'moriio', 'vllm-discovery-address': `0.0.0.0:${fixedPorts.vllmDiscovery}` };
  return {
    ...setupOf(job),
    command: [
      ['vllm-router'],
      ...(discovers ? [[disaggregation], ...flagLines(discovery)] : targetLines(servers, disaggregation)),
      ...repeatedLines({
        host: '0.0.0.0',
        port,
        'intra-node-data-parallel-size': replicas > 1 && replicas,
        'worker-startup-timeout-secs': slurm.readySeconds,
        ...deployment.frontend.flags,
        ...protocolFlags(deployment),
      }),
    ],
    ports: discovers ? [fixedPorts.routerMetrics, fixedPorts.vllmDiscovery] : [fixedPorts.routerMetrics],
    discovers,
    ready: discovers
      ? [{ label: 'prefill and decode registered', path: '/health' }]
      : registeredWorkers(servers.flatMap((server) => Array<WorkerServer>(replicas).fill(server))),
  };
};
