import type { Launch } from '../../dsl/launch/launch.js';
import { Unsupported } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { words } from './shell.js';

const tools = { nvidia: 'nvidia-smi', amd: 'amd-smi' } as const;

/** The GPUs that workers own, and the sampler that reads them. */
export function powerLines({ cluster, deployment, power }: Allocation, launch: Launch): string[] {
  if (!power) return [];
  const processes = launch.phases.flatMap((phase) => phase.processes);
  const lines = deployment.roles.flatMap((role) => {
    const gpu = role.hardware === undefined ? cluster.gpu : cluster.hardware[role.hardware]?.gpu;
    if (!gpu) throw new Unsupported(`Cluster ${cluster.name} has no GPUs whose power could be sampled.`);
    const gpusByNode = new Map<number, number[]>();
    for (const { node, gpus } of processes.flatMap((process) => (process.role === role.name ? process.nodes : []))) {
      gpusByNode.set(node, [...(gpusByNode.get(node) ?? []), ...gpus]);
    }
    return [...gpusByNode].map(([node, gpus]) => words('power_of', node, tools[gpu.vendor], role.name, gpus.join(',')));
  });
  return [...lines, words('sample_power', power.intervalMs, ...(power.required ? ['--required'] : []))];
}
