import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';
import type { Launch } from './launch.js';
import { modelArgument } from './paths.js';
import type { PlacedWorker, Placement } from './placement.js';
import { fixedPorts, Ports } from './ports.js';
import type { Text } from './text.js';

/** One layer of a launch: the services, the workers or the frontend. */
export type Layer = Pick<Launch, 'groups' | 'phases' | 'files'>;

/** An allocation on its way to becoming a launch: what its engine, frontend and services all need to know. */
export class Job {
  readonly ports = new Ports();
  /** What the engine is told to load. */
  readonly model: Text;

  constructor(
    readonly allocation: Allocation,
    readonly placement: Placement,
    /** The one worker is itself the public API. */
    readonly direct: boolean,
  ) {
    this.model = modelArgument(allocation);
  }

  workersOf(role: Role): PlacedWorker[] {
    return this.placement.workers.filter((worker) => worker.role === role.name);
  }

  /** The port for the next worker on this node. */
  httpPort(node: number): number {
    return this.direct ? fixedPorts.api : this.ports.take('http', node);
  }

  /** An image with its alias resolved, or the workers' own. Nothing on a cluster without containers. */
  image(named?: string): string | undefined {
    const { cluster, deployment } = this.allocation;
    const image = named ?? deployment.roles[0]?.image;
    return cluster.containers === 'none' || image === undefined ? undefined : (cluster.imageAliases[image] ?? image);
  }
}
