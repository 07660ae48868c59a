import type { Demands, Engine, Limit, OwnChecks, Subject } from '../engines/engine.js';
import type { KnownParser } from '../flags/parsers.js';
import type { Job, PlacedService, WorkerServer } from '../launch/job.js';
import type {
  Argv,
  Group,
  LaunchFile,
  Packages,
  Probe,
  ReadyProbe,
  SiteNeed,
  TextEnv,
  WorkerProbe,
} from '../launch/launch.js';
import type { Proofs } from '../launch/proofs.js';
import { address, httpUrl, type Text, text } from '../launch/text.js';
import type { Allocation } from '../schema/allocation.js';
import type { Deployment, FrontendSettings, Role, RoleName } from '../schema/deployment.js';
import type { Flags } from '../schema/values.js';

/** How to start one copy of a frontend, and how to tell that it has found every worker. */
export interface FrontendLaunch extends Partial<Pick<Group, 'setup' | 'root' | 'packages'>> {
  readonly command: Argv;
  readonly env?: TextEnv;
  /** Those that it binds besides the API's. */
  readonly ports?: readonly number[];
  readonly mpi?: boolean;
  readonly files?: readonly LaunchFile[];
  /** The workers come to it, so it does not wait for them. */
  readonly discovers?: boolean;
  /** The worker to ask for the model's name, if the frontend has no `/v1/models`. */
  readonly modelsAt?: Text;
  /** A probe with a `role` counts only that role's workers. */
  readonly ready: readonly (Omit<Probe, 'url'> & { readonly path: string; readonly role?: RoleName })[];
}

export type Start = (job: Job, servers: readonly WorkerServer[], port: number) => FrontendLaunch;

/** A frontend's own runtime, which each worker runs inside. Such a worker has no API, and answers only to its model's name. */
export interface Wrapper {
  /** Its name in a sentence. */
  readonly title: string;
  /** Tells a worker the port for its health and metrics. */
  readonly portVariable: string;
  /** These stand in for the engine's. */
  readonly workerProbes: WorkerProbe[];
  /** What it may put before the path of one of the engine's own controls, newest release first. */
  readonly enginePrefixes: readonly string[];
  proofs(engines: Proofs): Proofs;
  toolParserRemedy(engine: Engine): string;
  /** Tells which of a role's flags it takes for itself. */
  takesFlags(subject: Subject, role: Role): (spelling: string) => boolean;
  /** What its processes find each other through. */
  services(job: Job): PlacedService[];
  discoveryEnv(job: Job): TextEnv;
  readonly workerEnv: TextEnv;
  /** How it gets into a container, and what that needs of the site. */
  packages(allocation: Allocation): Packages;
  needs(allocation: Allocation): SiteNeed[];
  /** Its name in InferenceX's labels, and the release that the settings choose. */
  readonly router: string;
  release(settings: FrontendSettings): string | undefined;
  /** Writes out what its release needs in order to start, unless the raw fields choose that release. */
  withDefaults(deployment: Deployment, srt?: Readonly<Record<string, unknown>>): Deployment;
}

/** What srt-slurm calls a frontend, and what it adds or refuses for it. */
interface SrtFrontend {
  readonly type: string;
  /** Its type in 1.x, and the flags that only 2.x adds to prefill and decode. Undefined if 1.x lacks it. */
  readonly legacy: { readonly type: string; readonly addedFlags?: Flags } | undefined;
  /** srtctl repeats a flag for each item of a list. Otherwise it passes the list as one word. */
  readonly repeatsFlags: boolean;
  readonly demands?: Demands;
  readonly limit?: Limit;
  /** The flags that `start` gives it and srtctl would not. */
  recipeFlags?(deployment: Deployment): Flags;
}

/** All that is known of one frontend. As in `Engine`, a trait is optional only if leaving it out is safe. */
export interface Frontend {
  /** Undefined for the lack of a frontend, as is `srt`. */
  readonly start: Start | undefined;
  readonly srt: SrtFrontend | undefined;
  /** It runs only between prefill and decode, and an aggregated worker serves by itself. */
  readonly onlyDisagg: boolean;
  /** Copies of it can run behind nginx. */
  readonly replicates: boolean;
  /** The switch that makes AIPerf send a conversation's id, and the flags that keep each id on one worker. */
  readonly affinity: { readonly clientSwitch: string; readonly routerFlags: Flags } | undefined;
  readonly wrapper: Wrapper | undefined;
  /** What it takes as flags, if a catalogue tells. */
  readonly parser?: (subject: Subject) => KnownParser | undefined;
  readonly checks?: OwnChecks;
}

export function healthProbe({ name, node, port, grpc }: WorkerServer): ReadyProbe {
  const url = httpUrl(node, port, '/health');
  return { label: `${name} healthy`, url: grpc ? text`tcp://${address(node)}:${port}` : url, of: [name] };
}

/** One probe for each side that has workers. Aggregated workers count as decode. */
export function countProbes(
  servers: readonly WorkerServer[],
  probe: (side: 'prefill' | 'decode', count: number) => { readonly path: string; readonly expect: Probe['expect'] },
): FrontendLaunch['ready'] {
  return [...new Set(servers.map((server) => server.role))].map((role) => {
    const count = servers.filter((server) => server.role === role).length;
    return { label: `${count} ${role} registered`, role, ...probe(role === 'prefill' ? role : 'decode', count) };
  });
}
