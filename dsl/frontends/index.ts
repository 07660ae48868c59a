import type { Job, Layer } from '../launch/job.js';
import type { Launch, Phase, Probe } from '../launch/launch.js';
import { httpUrl, type WorkerServer } from '../launch/workers.js';
import { fixedPorts } from '../placement/ports.js';
import type { FrontendName } from '../schema/deployment.js';
import { atomesh } from './atomesh.js';
import { dynamo } from './dynamo.js';
import { type Frontend, type FrontendLaunch, healthProbe } from './frontend.js';
import { balancedNodes, nginxLayer } from './nginx.js';
import { sglangRouter } from './sglang-router.js';
import { trtllmServe } from './trtllm-serve.js';
import { vllmRouter } from './vllm-router.js';

const frontends: Readonly<Record<FrontendName, Frontend | undefined>> = {
  none: undefined,
  'sglang-router': sglangRouter,
  'vllm-router': vllmRouter,
  dynamo,
  'trtllm-serve': trtllmServe,
  atomesh,
};

export interface FrontendLayer extends Layer {
  /** What must hold of the workers before the frontend starts. */
  readonly workersReady: readonly Probe[];
  readonly api: Launch['endpoint'];
}

const name = 'frontend';

function phaseOf({ ready, ports = [], mpi }: FrontendLaunch, nodes: readonly number[], port: number): Phase {
  return {
    name,
    processes: nodes.map((node, index) => ({
      name: nodes.length > 1 ? `${name}_${index}` : name,
      group: name,
      nodes: [{ node, gpus: [] }],
      mpi,
      ports: [port, ...ports],
      env: {},
      command: [],
    })),
    ready: nodes.flatMap((node) => ready.map(({ path, ...probe }) => ({ ...probe, url: httpUrl(node, port, path) }))),
  };
}

export function frontendLayer(job: Job, servers: readonly WorkerServer[]): FrontendLayer {
  const { placement, allocation } = job;
  const { frontend: settings, env } = allocation.deployment;
  const frontend = frontends[settings.kind];
  const healthy = servers.map(healthProbe);
  if (!frontend || job.direct) {
    const api = { node: servers[0]?.node ?? placement.head, port: servers[0]?.port ?? fixedPorts.api };
    return { groups: [], files: [], phases: [], workersReady: healthy, api };
  }

  const balanced = balancedNodes(job);
  const nginx = balanced.length > 0 ? nginxLayer(job, balanced) : undefined;
  const port = nginx ? fixedPorts.behindNginx : fixedPorts.api;
  const launch = frontend(job, servers, port);
  const { command: args, setup = [], root } = launch;
  const group = {
    name,
    image: job.image(settings.image),
    env: { ...launch.env, ...env, ...settings.env },
    args,
    setup,
    root,
  };
  return {
    groups: [group, ...(nginx?.groups ?? [])],
    files: [...(launch.files ?? []), ...(nginx?.files ?? [])],
    phases: [phaseOf(launch, nginx ? balanced : [placement.frontend], port), ...(nginx?.phases ?? [])],
    workersReady: launch.discovers ? [] : healthy,
    api: { node: nginx ? placement.head : placement.frontend, port: fixedPorts.api, modelsAt: launch.modelsAt },
  };
}
