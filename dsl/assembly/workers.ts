import { engines } from '../engines/index.js';
import { traceFolder } from '../engines/profiler.js';
import { wrapperOf } from '../frontends/index.js';
import { flagLines, type Options } from '../launch/argv.js';
import type { Job, Layer, RoleLaunch, WorkerServer, WorkerStep } from '../launch/job.js';
import type { Group, Process } from '../launch/launch.js';
import { gpuOf, maskVariable } from '../launch/placement.js';
import { setupOf } from '../launch/setup.js';
import { address } from '../launch/text.js';
import type { Deployment, Role } from '../schema/deployment.js';
import { mooncakeEnv } from '../services/mooncake.js';
import { otherHubModels } from './hub.js';

export interface Workers extends Omit<Layer, 'phases'> {
  readonly processes: readonly Process[];
  readonly servers: readonly WorkerServer[];
}

export function profilerFlags({ name }: Role, { engine, profiledSteps }: Deployment): Options {
  return (profiledSteps && engines[engine].profiler?.flags?.(traceFolder(name), profiledSteps)) || {};
}

function groupOf(role: Role, launch: RoleLaunch, job: Job): Group {
  const wrapper = wrapperOf(job.allocation.deployment);
  return {
    name: role.name,
    image: job.image(role.image),
    env: {
      HEAD_NODE_IP: address(job.placement.head),
      ...wrapper?.discoveryEnv(job),
      ...wrapper?.workerEnv,
      ...launch.env,
      ...role.env,
      ...job.allocation.deployment.env,
    },
    args: [
      ...launch.args,
      ...flagLines(profilerFlags(role, job.allocation.deployment)),
      ...(role.extraArgs?.length ? [role.extraArgs] : []),
    ],
    hubModels: otherHubModels(job.allocation, role),
    ...setupOf(job, role.name, wrapper?.packages(job.allocation)),
  };
}

function startOf(step: WorkerStep, gpuMask: string | undefined, job: Job): [Process, WorkerServer | undefined] {
  const { worker, shares, server, command, mpi, fatalLogs } = step;
  const [{ node }] = shares;
  const rank = worker.shares.indexOf(shares[0]);
  const name = `${worker.role}_w${worker.index}${shares.length < worker.shares.length ? `_n${rank}` : ''}`;
  const wrapper = wrapperOf(job.allocation.deployment);
  const system = wrapper && job.ports.take('system', node, shares.length);
  const process: Process = {
    name,
    group: worker.role,
    role: worker.role,
    nodes: shares,
    mpi,
    gpuMask,
    ports: [...step.ports, system].filter((port) => port !== undefined),
    env: { ...(system && { [wrapper.portVariable]: String(system) }), ...step.env, ...mooncakeEnv(job, node) },
    command,
    fatalLogs,
  };
  return [
    process,
    server && { ...server, name, role: worker.role, node, leader: rank === 0, statusPort: system ?? server.port },
  ];
}

export function workersOf(job: Job): Workers {
  const { cluster, deployment } = job.allocation;
  const roles = deployment.roles.map((role) => ({ role, launch: engines[deployment.engine].launch(role, job) }));
  const starts = roles.flatMap(({ role, launch }) => {
    const gpu = gpuOf(cluster, role);
    return launch.steps.map((step) => {
      const masked = gpu && !launch.picksGpus && step.shares.some((share) => share.gpus.length < gpu.perNode);
      return startOf(step, masked ? maskVariable(gpu) : undefined, job);
    });
  });
  return {
    groups: roles.map(({ role, launch }) => groupOf(role, launch, job)),
    files: roles.flatMap(({ launch }) => launch.files ?? []),
    processes: starts.map(([process]) => process),
    servers: starts.flatMap(([, server]) => server ?? []),
  };
}
