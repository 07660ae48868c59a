import type { RoleName } from '../schema/deployment.js';
import type { Env } from '../schema/values.js';
import type { Argv, LaunchFile, Process, TextEnv } from './launch.js';
import type { PlacedWorker } from './placement.js';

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
