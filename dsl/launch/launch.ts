import type { RoleName } from '../schema/deployment.js';
import type { Json } from '../schema/values.js';
import type { Text } from './text.js';

/** A command, grouped as it is shown: one flag and its values to a line. */
export type Argv = readonly (readonly Text[])[];
export type TextEnv = Readonly<Record<string, Text>>;

/** Python packages that a job downloads, with or without what they depend on, or builds from folders of a repository. */
export type Wanted = { readonly name: string } & (
  | { readonly requirements: readonly string[]; readonly alone: boolean }
  | {
      readonly git: { readonly repository: string; readonly revision: string };
      readonly folders: readonly string[];
      readonly rustFlags: string;
    }
);

/** Those, or the image's own, whose versions are only recorded. */
export type Packages = Wanted | { readonly name: string; readonly own: readonly string[] };

/** A field that a cluster's profile leaves out, and why a job needs it. */
export interface SiteNeed {
  readonly field: string;
  readonly cause: string;
}

/** What like processes share. It is written once, so a changed flag is a one-line diff. */
export interface Group {
  /** `prefill`, `decode`, `agg`, `frontend`, `etcd` and so on. */
  readonly name: string;
  /** With aliases resolved. Left out without containers. */
  readonly image?: string;
  /** Comes before each process's own env. */
  readonly env: TextEnv;
  /** Comes after each process's own command. */
  readonly args: Argv;
  /** Commands run in the container first, once per node, such as a setup script. */
  readonly setup: readonly (readonly Text[])[];
  /** Installed once into a shared cache, and found before the image's own. */
  readonly packages?: Wanted;
  /** It writes to the container's own files, so it needs a writable container in which the user is root. */
  readonly root?: boolean;
  /** For workers, the Hub repositories that they fetch themselves, such as a draft model. */
  readonly hubModels?: readonly string[];
}

/** One job step. Its exit, for any reason, fails the job. */
export interface Process {
  /** Unique in the job; names its log. */
  readonly name: string;
  readonly group: string;
  readonly role?: RoleName;
  /** One entry, unless it is an MPI step. `gpus` are indices on that node. */
  readonly nodes: readonly { readonly node: number; readonly gpus: readonly number[] }[];
  /** Start one task per GPU (or a single one, with no GPUs) under `srun --mpi=pmix`. */
  readonly mpi?: boolean;
  /** Hide the node's other GPUs, in this variable, on each node of which it owns only a part. */
  readonly gpuMask?: string;
  /** Ports that it binds on its first node, which must be free. */
  readonly ports: readonly number[];
  readonly env: TextEnv;
  readonly command: Argv;
  /** Regular expressions for log lines that mean it has failed, though it lives on. */
  readonly fatalLogs?: readonly string[];
  /** A folder on its node's own disk, made before it starts and removed when it ends. */
  readonly tempFolder?: Text;
}

/** A request that is repeated until its answer is the expected one. The shell knows engines only through these. */
export interface Probe {
  /** What is awaited, for messages: "2 decode workers registered". */
  readonly label: string;
  /** `http://...`, or `tcp://host:port` for a port that only has to accept connections. */
  readonly url: Text;
  /** Makes it a POST, with this as JSON. */
  readonly body?: Json;
  /** Without this, status 200 is enough. */
  readonly expect?: Expectation;
}

export interface ReadyProbe extends Probe {
  /** Who is to blame if it never passes: the process that is asked, and then any that its answer depends on. */
  readonly of: readonly string[];
}

export type Expectation =
  | { readonly contains: string }
  | { readonly lacks: string }
  /**
   * A number in a JSON answer, or the sum of several. A field is a dotted path in which `*` stands for every item. A
   * list counts as its length, after keeping the items whose `where` fields each hold one of the given values.
   */
  | {
      readonly fields: readonly string[];
      readonly where?: Readonly<Record<string, readonly Json[]>>;
      readonly atLeast?: number;
      readonly atMost?: number;
    }
  /** The sum of all series of these Prometheus metrics. */
  | { readonly metrics: readonly string[]; readonly atMost: number };

/** A probe of every worker's own endpoint, run between points to drain it and flush its cache. */
export interface WorkerProbe extends Omit<Probe, 'url'> {
  readonly path: string;
  /** Older releases have no such page, so a 404 passes. */
  readonly optional?: boolean;
}

/** Processes that start together, and what must hold before the next phase. */
export interface Phase {
  readonly name: string;
  readonly processes: readonly Process[];
  readonly ready: readonly ReadyProbe[];
  /** Pages that answer if a worker is well. They are asked only when a wait fails, to tell which worker is not. */
  readonly healthPages?: readonly { readonly process: string; readonly url: Text }[];
}

/** Like nodes. A job with two of these is heterogeneous. */
export interface Component {
  readonly nodes: number;
  /** 0 on a cluster without GPUs. */
  readonly gpusPerNode: number;
  /** The most tasks that one step starts on a node. */
  readonly tasksPerNode: number;
  /** A key of the cluster's `hardware`. */
  readonly hardware?: string;
}

/** YAML content is data for the one YAML writer. */
export type LaunchFile = { readonly name: string } & ({ readonly text: Text } | { readonly yaml: Json });

/** An allocation as processes, which is all that the sbatch script needs to know. */
export interface Launch {
  readonly components: readonly Component[];
  readonly mounts: readonly { readonly host: Text; readonly container: string; readonly readOnly?: boolean }[];
  /** Weights to check on every worker node, or to download once, before anything loads. Left out if the workers fetch their own. */
  readonly model?:
    | { readonly path: Text }
    /** A container of `group` downloads it. `cache` is as the host sees it; without containers, the group's env says where. */
    | { readonly hubId: string; readonly group: string; readonly node: number; readonly cache?: Text };
  /** Written to the log folder before any process starts. */
  readonly files: readonly LaunchFile[];
  readonly groups: readonly Group[];
  readonly phases: readonly Phase[];
  /** The public API. The job is ready once a generation has passed through it. */
  readonly endpoint: { readonly node: number; readonly port: number; readonly modelsAt?: Text };
  /** Where the stages run, with the `SRT_*` variables that srtctl would give them. */
  readonly client: { readonly node: number; readonly image?: string; readonly env: TextEnv };
}

/** Waits until these gauges of a worker's requests are all 0. */
export function drained(metrics: readonly string[], optional?: true): WorkerProbe {
  return { label: 'queue drained', path: '/metrics', optional, expect: { metrics, atMost: 0 } };
}
