import { read } from '../engines/vllm/read.js';
import { connectorOf, transferOf } from '../engines/vllm/transfer.js';
import { FlagSet } from '../flags/flag-set.js';
import { parserOf } from '../flags/parsers.js';
import { flagLines, repeatedLines } from '../launch/argv.js';
import type { WorkerServer } from '../launch/job.js';
import { fixedPorts } from '../launch/ports.js';
import { setupOf } from '../launch/setup.js';
import { Problem } from '../problem.js';
import type { Deployment, Transfer } from '../schema/deployment.js';
import type { Flags } from '../schema/values.js';
import type { Frontend, Start } from './frontend.js';
import { registeredWorkers, staticRouter, targetLines } from './static-router.js';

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

/** With Mooncake the router names the replica that decode must ask, so it cannot leave that choice to prefill. */
function mooncakeReplicas(servers: readonly WorkerServer[], deployment: Deployment): number | undefined {
  if (protocolOf(deployment) !== 'mooncake') return undefined;
  const [prefill = 1, decode] = deployment.roles.map(
    (role) => servers.find((server) => server.role === role.name)?.replicas ?? read(role).layout.dp,
  );
  if (prefill === 1) return undefined;
  const refusal = (problem: string): Problem =>
    new Problem(
      'frontend',
      `With Mooncake, vllm-router must choose among the ${prefill} replicas behind each of prefill's ports, but ${problem}`,
    );
  if (decode !== prefill)
    throw refusal(`it takes one size for all, and decode has ${decode}. Make them equal, or use .transfer('nixl').`);
  const own = new FlagSet(deployment.frontend.flags).number('intra-node-data-parallel-size') ?? prefill;
  if (own !== prefill) throw refusal(`its intra-node-data-parallel-size is ${own}. Leave that flag out.`);
  return prefill;
}

const start: Start = (job, servers, port) => {
  const { deployment, slurm } = job.allocation;
  const discovers = workersRegister(deployment);
  if (discovers && (deployment.frontend.nginx || job.placement.frontend !== job.placement.head))
    throw new Problem(
      'frontend',
      "MoRI workers register with one router on the head node. Leave out the frontend's nginx and node.",
    );
  const replicas = mooncakeReplicas(servers, deployment) ?? replicasPerServer(servers);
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

export const vllmRouter: Frontend = {
  ...staticRouter,
  parser: ({ deployment }) => parserOf('vllm-router', deployment.frontend.version ?? ''),
  start,
  srt: { type: 'vllm-router', legacy: undefined, repeatsFlags: true, recipeFlags: protocolFlags },
  affinity: {
    clientSwitch: 'AIPERF_HTTP_X_SESSION_ID_FROM_CORRELATION_ID',
    routerFlags: { policy: 'consistent_hash' },
  },
};
