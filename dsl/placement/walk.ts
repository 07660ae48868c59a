import type { PlacedWorker, Share } from '../launch/placement.js';
import type { Role } from '../schema/deployment.js';

export interface Rules {
  readonly gpusPerNode: number;
  /** One worker to a node. */
  readonly spread: boolean;
  /** A worker larger than a node takes only its own GPUs, and not whole nodes. */
  readonly exact: boolean;
  /** Decode goes on filling the node on which prefill ended. */
  readonly packRoles: boolean;
}

export type Demand = Pick<Role, 'name' | 'workers' | 'gpus'>;

/** srt-slurm's allocator: one cursor moves over the nodes' GPUs, and never goes back. */
class Cursor {
  node = 0;
  offset = 0;

  constructor(private readonly rules: Rules) {}

  leaveNode(): void {
    if (this.offset > 0) this.node += 1;
    this.offset = 0;
  }

  #takeHere(count: number): Share {
    const share = { node: this.node, gpus: Array.from({ length: count }, (_, index) => this.offset + index) };
    this.offset += count;
    if (this.offset === this.rules.gpusPerNode) this.leaveNode();
    return share;
  }

  take(gpus: number): PlacedWorker['shares'] {
    const { gpusPerNode, exact, spread } = this.rules;
    const spans = gpus > gpusPerNode;
    if (this.offset + gpus > gpusPerNode && !(spans && exact)) this.leaveNode();
    let left = spans && !exact ? Math.ceil(gpus / gpusPerNode) * gpusPerNode : gpus;
    const next = (): Share => {
      const share = this.#takeHere(Math.min(left, gpusPerNode - this.offset));
      left -= share.gpus.length;
      return share;
    };
    const shares: [Share, ...Share[]] = [next()];
    while (left > 0) shares.push(next());
    if (spread) this.leaveNode();
    return shares.sort((a, b) => b.gpus.length - a.gpus.length);
  }
}

/** Places the roles' workers, running past the last of `nodes` if they do not fit. */
export function walk(roles: readonly Demand[], nodes: number, rules: Rules): PlacedWorker[] {
  const cursor = new Cursor(rules);
  return roles.flatMap((role) => {
    if (!rules.packRoles && cursor.node + 1 < nodes) cursor.leaveNode();
    return Array.from({ length: role.workers }, (_, index) => ({
      role: role.name,
      index,
      shares: cursor.take(role.gpus),
    }));
  });
}

export function nodesUsed(workers: readonly PlacedWorker[]): number {
  return Math.max(0, ...(workers.at(-1)?.shares.map((share) => share.node + 1) ?? []));
}
