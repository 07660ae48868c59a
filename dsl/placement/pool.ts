import { sum } from '../data.js';
import { engines } from '../engines/index.js';
import type { Component } from '../launch/launch.js';
import { gpuOf, type Placement } from '../launch/placement.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { Deployment, Role } from '../schema/deployment.js';
import { type Demand, nodesUsed, type Rules, walk } from './walk.js';

/** Roles on like nodes, which are numbered from 0. */
export type Pool = Component & Pick<Placement, 'roleNodes' | 'workers'>;

interface Size extends Pick<Placement, 'nodes' | 'roleNodes'> {
  readonly gpu: ReturnType<typeof gpuOf>;
  readonly demands: readonly Demand[];
  readonly rules: Rules;
}

export const gpusIn = (roles: readonly Demand[]): number => sum(roles.map((role) => role.workers * role.gpus));

/** vLLM's own kind of colocation, which sizes the job by its GPUs alone. */
function packsRoles({ engineOptions }: Deployment, roles: readonly Demand[], gpusPerNode: number): boolean {
  const fits = gpusIn(roles) <= gpusPerNode || engineOptions.allow_prefill_decode_colocation_across_nodes === true;
  return roles.length > 1 && engineOptions.allow_prefill_decode_colocation === true && fits;
}

function misfit(roles: readonly Role[], rules: Rules, nodes: number, needed: number): Problem {
  const workers = roles.map((role) => `${role.workers} ${role.name} of ${role.gpus} GPUs`).join(' and ');
  const colocated = rules.packRoles || roles.some((role) => role.nodes === 'colocate');
  return new Problem(
    'gpu-fit',
    `The workers (${workers}) need ${needed} nodes of ${rules.gpusPerNode} GPUs${rules.spread ? ' when spread' : ''}, ` +
      `but have ${nodes}. ${colocated ? 'Stop colocating decode' : 'Leave the node count out'}, or use fewer GPUs.`,
  );
}

/** The nodes that roles on like hardware are given, whether or not their workers fit. */
export function sizeOf({ cluster, deployment }: Allocation, roles: readonly Role[]): Size {
  const gpu = gpuOf(cluster, { hardware: roles[0]?.hardware });
  // Without GPUs, a worker takes one whole node.
  const gpusPerNode = gpu?.perNode ?? 1;
  const demands = gpu ? roles : roles.map((role) => ({ ...role, gpus: 1 }));
  const exact = engines[deployment.engine].mpi === true;
  const packRoles = packsRoles(deployment, demands, gpusPerNode);
  const rules = { gpusPerNode, spread: deployment.spread, exact, packRoles };

  const nodesOf = (role: Role): number =>
    role.nodes === 'colocate' ? 0 : (role.nodes ?? nodesUsed(walk([role], Infinity, rules)));
  const roleNodes = Object.fromEntries(demands.map((role) => [role.name, nodesOf(role)]));
  const nodes = packRoles ? Math.ceil(gpusIn(demands) / gpusPerNode) : sum(Object.values(roleNodes));
  return { nodes, roleNodes, gpu, demands, rules };
}

export function poolOf(allocation: Allocation, roles: readonly Role[]): Pool {
  const { nodes, roleNodes, gpu, demands, rules } = sizeOf(allocation, roles);
  const workers = walk(demands, nodes, rules);
  if (nodesUsed(workers) > nodes) throw misfit(roles, rules, nodes, nodesUsed(workers));

  return {
    nodes,
    gpusPerNode: gpu?.perNode ?? 0,
    tasksPerNode: rules.exact ? rules.gpusPerNode : 1,
    hardware: roles[0]?.hardware,
    roleNodes,
    workers: gpu ? workers : workers.map((each) => ({ ...each, shares: [{ ...each.shares[0], gpus: [] }] })),
  };
}
