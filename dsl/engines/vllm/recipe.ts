/** What srtctl would not set up by itself for vLLM's workers. */
import { isBefore, taggedVersion } from '../../flags/image-version.js';
import { Ports } from '../../launch/ports.js';
import { Unsupported } from '../../problem.js';
import type { Deployment, Role } from '../../schema/deployment.js';
import type { Env } from '../../schema/values.js';
import { sharesPort } from '../checking.js';
import type { Demands, RoleSettings, Subject } from '../engine.js';
import { bootstrapVariable, defaultBootstrapPort, hasBootstrap, ownBootstrapPort } from './bootstrap.js';
import { read } from './read.js';
import { connectorOf, producerDefault } from './transfer.js';

/** srtctl tells vllm-router that each prefill worker's bootstrap server is on that worker's NIXL port. */
function routedBootstrapPort(prefill: Role, deployment: Deployment): number {
  const told = new Ports().take('nixl', 0);
  if (prefill.workers > 1)
    throw new Unsupported(
      'srtctl tells vllm-router of another Mooncake bootstrap port for each prefill worker, but cannot give it to them.',
    );
  if ((ownBootstrapPort(prefill, deployment) ?? told) !== told)
    throw new Unsupported(
      `srtctl tells vllm-router that Mooncake's bootstrap port is ${told}, whatever ${bootstrapVariable} says. Leave it out.`,
    );
  return told;
}

function bootstrapPortOf(role: Role, deployment: Deployment): number {
  return role.name === 'prefill' && deployment.frontend.kind === 'vllm-router'
    ? routedBootstrapPort(role, deployment)
    : (ownBootstrapPort(role, deployment) ?? defaultBootstrapPort);
}

const spansNodes = ({ gpus }: Role, { cluster }: Subject): boolean => gpus > (cluster.gpu?.perNode ?? gpus);

function refuseUnreachableRanks(role: Role, allocation: Subject): void {
  const { cluster, deployment } = allocation;
  if (read(role).layout.dp > 1) {
    const isRouted = role.name === 'prefill' && deployment.frontend.kind === 'vllm-router';
    if (isRouted && deployment.roles.some((each) => spansNodes(each, allocation)))
      throw new Unsupported(
        "Mooncake needs vllm-router to choose among prefill's replicas, which srtctl sets up only if no worker spans nodes.",
      );
    return;
  }
  const image = role.image ?? '';
  const version = taggedVersion('vllm', cluster.imageAliases[image] ?? image)?.version;
  if (spansNodes(role, allocation) && version && isBefore(version, '0.24.0'))
    throw new Unsupported(
      "before 0.24, the nodes of a vLLM worker need their leader's address for Mooncake, and a recipe cannot refer to it.",
    );
}

function bootstrapEnv(role: Role, allocation: Subject): Env {
  const { deployment } = allocation;
  if (!hasBootstrap(role, deployment)) return {};
  if (sharesPort(allocation, ({ role }) => hasBootstrap(role, deployment) && bootstrapPortOf(role, deployment)))
    throw new Unsupported('srtctl would give the Mooncake workers on one node the same bootstrap port. Use .spread().');
  refuseUnreachableRanks(role, allocation);
  return {
    [bootstrapVariable]: String(bootstrapPortOf(role, deployment)),
    // srtctl fills in the node's name. A worker that spans nodes goes by its master-addr instead.
    ...(deployment.frontend.kind === 'dynamo' && { VLLM_DP_MASTER_IP: '{node}' }),
  };
}

export function recipeSettings(role: Role, allocation: Subject): RoleSettings {
  if (allocation.model.dense && read(role).layout.dp > 1 && !spansNodes(role, allocation))
    throw new Unsupported(
      "srtctl gives a worker one VLLM_PORT, for which a dense model's replicas race. Use .workers(n) in place of DP.",
    );
  const connector = producerDefault(role, allocation.deployment);
  return { flags: connector ? { connector } : {}, env: bootstrapEnv(role, allocation) };
}

export const demands: Demands = {
  "takes no headless flag with vLLM's data parallelism": ({ deployment, servers }) =>
    deployment.engine === 'vllm' &&
    deployment.engineOptions.dp_launch_mode !== 'per_gpu' &&
    servers.some(({ layout, flags }) => layout.dp > 1 && flags.on('headless')),
  'needs vLLM to use MoRI on both roles, behind one vllm-router on the head node': ({ deployment }) => {
    const { engine, roles, frontend } = deployment;
    const users = engine === 'vllm' ? roles.filter((role) => connectorOf(role, deployment) === 'moriio').length : 0;
    return users > 0 && (users < 2 || frontend.kind !== 'vllm-router' || frontend.nginx || frontend.node !== 'head');
  },
  'needs Dynamo and no data parallelism for failover': ({ deployment, servers }) =>
    deployment.engineOptions.failover &&
    (deployment.frontend.kind !== 'dynamo' || servers.some(({ layout }) => layout.dp > 1)),
};
