import { sum } from '../data.js';
import { objectOf } from '../flags/flag-set.js';
import { dedicatesInfra } from '../frontends/dynamo/recipe.js';
import type { PlacedWorker, Placement, Share } from '../launch/placement.js';
import { limits } from '../limits.js';
import { Problem } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { FrontendSettings, Role } from '../schema/deployment.js';
import { gpusIn, poolOf, sizeOf } from './pool.js';

type Reserved = 'infra' | 'frontend' | 'client';

/** Who gets a node to themselves, in the order of those nodes. They share one, unless the recipe says otherwise. */
function reservationsOf({ deployment, client, srt }: Allocation): Reserved[][] {
  const { frontend, services } = deployment;
  const wanted: Reserved[] = [];
  if (dedicatesInfra(frontend) || services.some((each) => each.node === 'dedicated')) wanted.push('infra');
  if (frontend.node === 'dedicated') wanted.push('frontend');
  if (client.node === 'dedicated') wanted.push('client');
  if (objectOf(srt.benchmark).colocate_with_frontend === false) return wanted.map((each) => [each]);
  return wanted.length > 0 ? [wanted] : [];
}

/** The roles that share a pool of like nodes. */
function pooled({ deployment: { roles } }: Allocation): (readonly Role[])[] {
  const gpus = gpusIn(roles);
  if (gpus > limits.gpusPerJob || roles.some((role) => Number(role.nodes) > limits.gpusPerJob))
    throw new Problem('gpu-fit', `A job may have at most ${limits.gpusPerJob} GPUs. Use fewer workers or nodes.`);
  const alike = roles.every((role) => role.hardware === roles[0]?.hardware);
  return alike ? [roles] : roles.map((role) => [role]);
}

/** The nodes that the job asks for, whether or not its workers fit on them. */
export function nodeCounts(allocation: Allocation): Pick<Placement, 'nodes' | 'roleNodes'> {
  const sizes = pooled(allocation).map((roles) => sizeOf(allocation, roles));
  return {
    nodes: sum(sizes.map(({ nodes }) => nodes)) + reservationsOf(allocation).length,
    roleNodes: Object.fromEntries(sizes.flatMap(({ roleNodes }) => Object.entries(roleNodes))),
  };
}

function moved({ shares: [leader, ...followers], ...worker }: PlacedWorker, by: number): PlacedWorker {
  const move = (share: Share): Share => ({ ...share, node: share.node + by });
  return { ...worker, shares: [move(leader), ...followers.map(move)] };
}

function decodeLeader(workers: readonly PlacedWorker[], choice: FrontendSettings['node']): number | undefined {
  if (choice !== 'first_decode' && choice !== 'last_decode') return undefined;
  const worker = workers.filter((each) => each.role === 'decode').at(choice === 'first_decode' ? 0 : -1);
  if (!worker) throw new Problem('node-choice', `There is no ${choice} node without decode workers. Use head.`);
  return worker.shares[0].node;
}

/** Puts every worker and service where srt-slurm would. Throws a `Problem` if they do not fit. */
export function place(allocation: Allocation): Placement {
  const pools = pooled(allocation).map((roles) => poolOf(allocation, roles));
  const reservations = reservationsOf(allocation);
  // The client's node is the job's last. Other dedicated nodes come first.
  const behind = reservations.at(-1)?.includes('client') ? 1 : 0;
  const ahead = reservations.length - behind;
  const firstOf = (index: number): number => ahead + sum(pools.slice(0, index).map((pool) => pool.nodes));
  const nodes = firstOf(pools.length) + behind;
  const reserved = (who: Reserved): number | undefined => {
    const index = reservations.findIndex((sharers) => sharers.includes(who));
    return index < 0 ? undefined : index < ahead ? index : nodes - 1;
  };
  const workers = pools.flatMap((pool, index) => pool.workers.map((worker) => moved(worker, firstOf(index))));
  const head = reserved('frontend') ?? ahead;

  return {
    nodes,
    roleNodes: Object.fromEntries(pools.flatMap((pool) => Object.entries(pool.roleNodes))),
    components: pools.map(({ roleNodes, workers, ...component }, index) => ({
      ...component,
      nodes: component.nodes + (index === 0 ? ahead : 0) + (index === pools.length - 1 ? behind : 0),
    })),
    workerNodes: Array.from({ length: nodes - reservations.length }, (_, index) => ahead + index),
    workers,
    head,
    infra: reserved('infra') ?? head,
    frontend: decodeLeader(workers, allocation.deployment.frontend.node) ?? head,
    client: reserved('client') ?? decodeLeader(workers, allocation.client.node) ?? head,
  };
}
