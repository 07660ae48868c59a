import { place } from '../placement/place.js';
import type { Allocation } from '../schema/allocation.js';
import type { Deployment, FrontendSettings, Role } from '../schema/deployment.js';
import type { Launch } from './launch.js';
import { modelArgument } from './paths.js';
import type { PlacedWorker, Placement } from './placement.js';
import { fixedPorts, Ports } from './ports.js';
import type { Text } from './text.js';

/** One layer of a launch: the services, the workers or the frontend. */
export type Layer = Pick<Launch, 'groups' | 'phases' | 'files'>;

/** Whether the one worker is itself the public API. */
export function isDirect({ frontend, roles }: Deployment): boolean {
  return frontend.kind === 'none' || (frontend.kind === 'trtllm-serve' && roles.length === 1);
}

/** An allocation on its way to becoming a launch: what its engine, frontend and services all need to know. */
export class Job {
  readonly placement: Placement;
  readonly ports = new Ports();
  /** What the engine is told to load. */
  readonly model: Text;
  readonly direct: boolean;
  /** Set when the workers run under Dynamo. */
  readonly dynamo?: NonNullable<FrontendSettings['dynamo']> & { readonly requestPlane: string };

  constructor(readonly allocation: Allocation) {
    const { kind, dynamo } = allocation.deployment.frontend;
    this.placement = place(allocation);
    this.model = modelArgument(allocation);
    this.direct = isDirect(allocation.deployment);
    if (kind === 'dynamo') this.dynamo = { ...dynamo, requestPlane: dynamo?.requestPlane ?? 'tcp' };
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
