import { type Job, type Layer, plainProcess, type WorkerServer } from '../launch/job.js';
import type { Launch, Phase, ReadyProbe } from '../launch/launch.js';
import { fixedPorts } from '../launch/ports.js';
import { httpUrl } from '../launch/text.js';
import type { Deployment, FrontendName, RoleName } from '../schema/deployment.js';
import { atomesh } from './atomesh.js';
import { dynamo } from './dynamo/index.js';
import { type Frontend, type FrontendLaunch, healthProbe, type Wrapper } from './frontend.js';
import { balancedNodes, nginxLayer } from './nginx.js';
import { sglangRouter } from './sglang-router.js';
import { trtllmServe } from './trtllm-serve.js';
import { vllmRouter } from './vllm-router.js';

export const frontends: Readonly<Record<FrontendName, Frontend>> = {
  none: {
    start: undefined,
    srt: undefined,
    onlyDisagg: false,
    replicates: false,
    affinity: undefined,
    wrapper: undefined,
  },
  'sglang-router': sglangRouter,
  'vllm-router': vllmRouter,
  dynamo,
  'trtllm-serve': trtllmServe,
  atomesh,
};

export const wrapperOf = ({ frontend }: Deployment): Wrapper | undefined => frontends[frontend.kind].wrapper;

/** Whether the one worker is itself the public API. */
export function isDirect({ frontend, roles }: Deployment): boolean {
  const { start, onlyDisagg } = frontends[frontend.kind];
  return !start || (onlyDisagg && roles.length === 1);
}

export interface FrontendLayer extends Layer {
  /** What must hold of the workers before the frontend starts. */
  readonly workersReady: readonly ReadyProbe[];
  readonly api: Launch['endpoint'];
}

const name = 'frontend';

function phaseOf(
  launch: FrontendLaunch,
  servers: readonly WorkerServer[],
  nodes: readonly number[],
  port: number,
): Phase {
  const { ready, ports = [], mpi, discovers } = launch;
  const copies = nodes.map((node, index) => ({ node, copy: nodes.length > 1 ? `${name}_${index}` : name }));
  // Any other frontend starts once its workers are healthy, so it has only itself to blame.
  const awaited = (role?: RoleName): string[] =>
    servers.filter((server) => discovers && (role ?? server.role) === server.role).map((server) => server.name);
  return {
    name,
    processes: copies.map(({ node, copy }) => plainProcess(copy, node, { group: name, mpi, ports: [port, ...ports] })),
    ready: copies.flatMap(({ node, copy }) =>
      ready.map(({ path, role, ...probe }) => ({
        ...probe,
        url: httpUrl(node, port, path),
        of: [copy, ...awaited(role)],
      })),
    ),
  };
}

export function frontendLayer(job: Job, servers: readonly WorkerServer[]): FrontendLayer {
  const { placement, allocation } = job;
  const { frontend: settings, env } = allocation.deployment;
  const { start } = frontends[settings.kind];
  const healthy = servers.map(healthProbe);
  if (!start || job.direct) {
    const api = { node: servers[0]?.node ?? placement.head, port: servers[0]?.port ?? fixedPorts.api };
    return { groups: [], files: [], phases: [], workersReady: healthy, api };
  }

  const balanced = balancedNodes(job);
  const nginx = balanced.length > 0 ? nginxLayer(job, balanced) : undefined;
  const port = nginx ? fixedPorts.behindNginx : fixedPorts.api;
  const launch = start(job, servers, port);
  const { command: args, setup = [], root, packages } = launch;
  const group = {
    name,
    image: job.image(settings.image),
    env: { ...launch.env, ...env, ...settings.env },
    args,
    setup,
    root,
    packages,
  };
  const phases = [phaseOf(launch, servers, nginx ? balanced : [placement.frontend], port), ...(nginx?.phases ?? [])];
  const healthPages = servers.map((server) => ({
    process: server.name,
    url: healthProbe({ ...server, port: server.statusPort }).url,
  }));
  return {
    groups: [group, ...(nginx?.groups ?? [])],
    files: [...(launch.files ?? []), ...(nginx?.files ?? [])],
    // They tell which worker has not registered, or which one holds up the first generation.
    phases: phases.map((phase) => (launch.discovers || phase === phases.at(-1) ? { ...phase, healthPages } : phase)),
    workersReady: launch.discovers ? [] : healthy,
    api: { node: nginx ? placement.head : placement.frontend, port: fixedPorts.api, modelsAt: launch.modelsAt },
  };
}
