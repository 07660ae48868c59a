import type { Allocation } from '../schema/allocation.js';
import type { Role, RoleName } from '../schema/deployment.js';
import type { Env } from '../schema/values.js';
import type { Argv, Launch, LaunchFile, Process, TextEnv } from './launch.js';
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

/** A process with no GPUs and no variables of its own. */
export function plainProcess(name: string, node: number, own: Pick<Process, 'ports'> & Partial<Process>): Process {
  return { name, group: name, nodes: [{ node, gpus: [] }], env: {}, command: [], ...own };
}

/** A process that starts before the workers. */
export interface PlacedService extends Pick<Process, 'tempFolder'> {
  readonly name: string;
  readonly node: number;
  /** Default: the workers'. */
  readonly image?: string;
  readonly command: Argv;
  readonly env?: TextEnv;
  /** It is ready when all of these accept connections. */
  readonly ports: readonly number[];
  readonly files?: readonly LaunchFile[];
}

/** What a frontend needs to know of a step that takes requests. */
export interface Server {
  readonly port: number;
  /** Where decode workers reach a prefill worker. */
  readonly peerPort?: number;
  /** The data-parallel replicas behind this port, where the engine lets a router choose among them. */
  readonly replicas?: number;
  readonly grpc?: boolean;
}

/** One job step of a worker: its share of one node or, under MPI, all of it. */
export interface WorkerStep extends Pick<Process, 'command' | 'mpi' | 'fatalLogs'> {
  readonly worker: PlacedWorker;
  readonly shares: PlacedWorker['shares'];
  readonly server?: Server;
  /** Those that it binds. Gaps are skipped. */
  readonly ports: readonly (number | undefined)[];
  readonly env?: TextEnv;
}

/** The engine's part of starting one role. */
export interface RoleLaunch {
  readonly steps: readonly WorkerStep[];
  /** Follows each step's own command. */
  readonly args: Argv;
  /** Defaults, which the role's own env beats. */
  readonly env?: Env;
  readonly files?: readonly LaunchFile[];
  /** Its command names its GPUs, so it must see all of them. */
  readonly picksGpus?: boolean;
}

/** A worker's step that takes requests. */
export interface WorkerServer extends Server {
  readonly name: string;
  readonly role: RoleName;
  readonly node: number;
  readonly leader: boolean;
  /** Where its health and metrics are: its own port, or its wrapper's. */
  readonly statusPort: number;
}
