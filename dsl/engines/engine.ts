import type { Job } from '../launch/job.js';
import type { WorkerProbe } from '../launch/launch.js';
import type { Proofs } from '../launch/proofs.js';
import type { RoleLaunch } from '../launch/role-launch.js';
import type { Allocation } from '../schema/allocation.js';
import type {
  Deployment,
  EngineName,
  FrontendName,
  Offload,
  Parallelism,
  Role,
  RoleName,
  Service,
  Speculation,
  Transfer,
} from '../schema/deployment.js';
import type { Env, Flags, JsonObject } from '../schema/values.js';

export interface RoleSettings {
  readonly flags: Flags;
  readonly env: Env;
}

/** What a benchmark asks of one role, in engine-neutral terms. What is left out gets no flag. */
export interface RoleIntent {
  readonly role: RoleName;
  readonly layout: Parallelism;
  readonly frontend: FrontendName;
  /** For flags whose spelling depends on the release. */
  readonly image?: string;
  readonly servedName?: string;
  readonly context?: number;
  readonly prefixCaching?: boolean;
  readonly speculation?: Speculation;
  /** The acceptance length to simulate. */
  readonly acceptance?: number;
  readonly transfer?: Transfer;
  readonly rdmaDevices?: readonly string[];
  readonly offload?: Offload;
  /** The offload budget is split among a worker's ranks on one node. */
  readonly gpusPerNode?: number;
}

/** The settings that the user's own are merged over. */
export interface Lowered extends RoleSettings {
  /** srt-slurm's engine-wide knobs. */
  readonly options?: JsonObject;
  /** Services that the settings depend on. */
  readonly services?: readonly Service[];
}

/** What the engine will do with a role's flags and env, whatever their spelling. */
export interface RoleFacts {
  readonly layout: Parallelism;
  /** The GPUs that the flags make one worker use. */
  readonly worldSize: number;
  readonly servedName?: string;
  readonly context?: number;
  /** The requests that one worker runs at once, over all its ranks. */
  readonly admission?: number;
  readonly prefixCaching: boolean;
  readonly speculation?: { readonly label: 'mtp' | 'draft_model'; readonly steps?: number };
  /** A Hub id or a folder. */
  readonly draftModel?: string;
  /** The acceptance length being simulated. */
  readonly acceptance?: number;
  readonly transfer?: Transfer;
}

/** Translates between engine-neutral settings and one engine's flags. Throws a `Problem` for what it cannot do. */
export interface Engine {
  readonly name: EngineName;
  /** The frontends that can serve its workers. */
  readonly frontends: readonly FrontendName[];
  /** srt-slurm's engine-wide knobs that `launch` honours. */
  readonly options: readonly string[];
  /** It picks one file of a Hub repository, so the job must not download them all. */
  readonly fetchesWeights?: boolean;
  /** It honours a role's `kvEvents`. */
  readonly publishesKvEvents?: boolean;
  /** A worker is one MPI step with a task for each GPU, so it need not take whole nodes. */
  readonly mpi?: boolean;
  /** The frontend for a benchmark that names none. */
  defaultFrontend(shape: { readonly disagg: boolean; readonly workers: number }): FrontendName;
  /** One spelling for all of a flag's aliases, so that a later setting replaces an earlier one. */
  canonicalFlag(flag: string): string;
  lower(intent: RoleIntent): Lowered;
  /** Rewrites merged flags that would not mean what they say, such as `false` on a flag that defaults to on. */
  finish(flags: Flags): Flags;
  /** Drops whatever changes the model's output, and raises an explicit context to at least `context`. */
  forEval(settings: RoleSettings, context: number): RoleSettings;
  read(settings: RoleSettings & { readonly gpus: number; readonly options?: JsonObject }): RoleFacts;
  /** The steps that srtctl would start for the role. */
  launch(role: Role, job: Job): RoleLaunch;
  /**
   * What a recipe must add to the role, since `launch` sets it and srtctl would not. Its env is in srtctl's templating.
   * Throws `Unsupported` if no recipe can say it.
   */
  recipeSettings?(role: Role, allocation: Allocation): Partial<RoleSettings>;
  /** Drains a worker between points, then flushes its cache. */
  workerProbes(deployment: Deployment): WorkerProbe[];
  /** The counters by which its workers show that they did a point's work. */
  proofs(allocation: Allocation): Proofs;
}
