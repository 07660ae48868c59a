import type { Finding } from '../finding.js';
import type { ImageCatalogue } from '../flags/catalogue.js';
import type { FlagSet } from '../flags/flag-set.js';
import type { ImageFlags } from '../flags/image-flags.js';
import type { Job, RoleLaunch } from '../launch/job.js';
import type { WorkerProbe } from '../launch/launch.js';
import type { Placement } from '../launch/placement.js';
import type { Proofs } from '../launch/proofs.js';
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
import type { LoggedMemory } from '../schema/run-status.js';
import type { FixedSeqStage } from '../schema/stage.js';
import type { Env, Flags, JsonObject } from '../schema/values.js';
import type { Budget, HostCache, LoggedFigure, Remedy } from './budget.js';
import type { CacheUse, Scrape } from './cache-use.js';
import type { CompileCache } from './compile-caches.js';
import type { Profiler } from './profiler.js';

export interface RoleSettings {
  readonly flags: Flags;
  readonly env: Env;
}

/** What a benchmark asks of one role, in engine-neutral terms. What is left out gets no flag. */
export interface RoleIntent {
  readonly role: RoleName;
  readonly layout: Parallelism;
  /** For flags whose spelling depends on the release. */
  readonly image?: string;
  /** For flags that only some models take. */
  readonly architecture?: string;
  /** The user's own, which are merged over the result. */
  readonly flags?: Flags;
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

/** One role as its engine will see it. */
export interface Server extends RoleFacts {
  readonly role: Role;
  readonly flags: FlagSet;
  /** The job's variables included. */
  readonly env: Env;
  /** The first of these flags that the role sets, as the role spells it. */
  spelling(...flags: string[]): string | undefined;
}

/** An allocation as it is shown to checks and limits, with what they all need of it worked out once. */
export interface Subject extends Allocation {
  readonly servers: readonly Server[];
  readonly placement: Placement;
}

/** Findings are listed by topic, in the order of `dsl/checks/index.ts`. */
export type Topic =
  'context' | 'load' | 'layout' | 'placement' | 'speculation' | 'names' | 'json' | 'ignored' | 'release';

/** Judges one allocation, given the flag catalogues that the user has saved. */
export type Check = (subject: Subject, catalogues?: readonly ImageCatalogue[]) => Iterable<Finding>;

export type OwnChecks = { readonly [T in Topic]?: readonly Check[] };

/** What srtctl demands as it loads any recipe, each with the test that an allocation breaks it. */
export type Demands = Readonly<Record<string, (subject: Subject) => unknown>>;

/** Gives the reason that srtctl would alter an allocation or fail to start it, if it would. */
export type Limit = (subject: Subject) => string | false | undefined;

/** An engine under srt-slurm 1.x. */
interface LegacyEngine {
  readonly knobs: readonly string[];
  /** How it acts where it lacks a knob. */
  readonly fixed?: JsonObject;
  /** What else it starts differently from 2.x. */
  adjust?(deployment: Deployment): Partial<Deployment>;
}

/** What srt-slurm knows and refuses of an engine. */
export interface SrtEngine {
  /** The frontend type that stands for the engine's own server, and its name in 1.x. */
  readonly server: { readonly type: string; readonly legacy?: string } | undefined;
  /** The engine-wide knobs that only srtctl honours. */
  readonly knobs: readonly string[];
  /** Undefined if 1.x lacks the engine. */
  readonly legacy: LegacyEngine | undefined;
  /** It can run prefill and decode as parts of a heterogeneous job. */
  readonly hetJobs?: boolean;
  readonly demands?: Demands;
  readonly limit?: Limit;
}

export interface Graphs {
  readonly flags: readonly string[];
  readonly unit: 'requests' | 'tokens';
  /** Its cap on requests holds for each rank, and is not divided among them. */
  readonly capsEachRank: boolean;
  /** The largest decode graph of one rank, or 0 when graphs are off or left to the engine. */
  size(flags: FlagSet): number;
}

export interface MemoryTraits {
  /** Or the role's flag that makes the model's size no guide to what the GPU holds. */
  budget(server: Server, subject: Subject, gpu: { readonly type: string; readonly gib: number }): Budget | string;
  hostCache(server: Server, subject: Subject, likelyPool: () => number | undefined): HostCache | undefined;
  readonly logged: Partial<Record<keyof LoggedMemory, LoggedFigure>>;
  /** The first that matches is given. */
  readonly remedies: readonly Remedy[];
}

/** A Python program that a worker runs, by the word that names it in the command. */
export type Program = ({ readonly module: string } | { readonly script: string }) & {
  /** The call after which its command has been parsed: one of argparse's, or click's. Default: `parse_args`. */
  readonly lastCall?: 'parse_known_args' | 'click';
  /** With `parse_known_args`: how the flags start that it reads by itself. Any other that is left over is refused. */
  readonly ownFlags?: string;
  /** Python that lets it build its parser on a node with no GPU. */
  readonly withoutGpu?: string;
};

/**
 * All that is known of one engine. Its methods throw a `Problem` for what it cannot do.
 * A trait is optional only if leaving it out is safe. The others must be stated, if only as `undefined`.
 */
export interface Engine {
  readonly name: EngineName;
  /** Its name in a sentence. */
  readonly title: string;
  /** Its name in InferenceX's labels. */
  readonly framework: string;
  /** Whether its flags are words of a command or keys of a YAML file. srtctl templates a role's env only for the former. */
  readonly flagStyle: 'command' | 'file';
  /** The flags that srtctl and `launch` take for themselves, which the engine never sees. */
  readonly launcherFlags?: readonly string[];
  /** The endpoint that the fixed-sequence client uses by default. */
  readonly backend: FixedSeqStage['backend'];
  /** It refuses a request for a model name that it does not serve. */
  readonly checksModelName: boolean;
  /** Whether a release may pad or rescale an expert's shard that is no whole number of quantisation blocks. */
  adaptsShards?(release: string, vendor: string | undefined): boolean;
  /** How to name a tool parser, and a switch that it needs too. Undefined if it parses tool calls by default. */
  readonly toolParser: { readonly remedy: string; readonly switch?: string } | undefined;
  readonly graphs: Graphs | undefined;
  /** What a job keeps, and watches during a point, if its cluster names a folder for that. */
  readonly compileCaches: readonly CompileCache[];
  /** Undefined if srt-slurm lacks the engine. */
  readonly srt: SrtEngine | undefined;
  readonly checks?: OwnChecks;
  /** Without it, no memory is estimated or recorded. */
  readonly memory?: MemoryTraits;
  /** Without it, `.profile()` is refused. */
  readonly profiler?: Profiler;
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
  /** It finds a Mooncake store through a config file. */
  readonly readsStoreConfig?: boolean;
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
  /** Those that `launch` may start. `prepare` asks their parsers, and reports any other command as not checked. */
  readonly programs?: readonly Program[];
  /**
   * What a recipe must add to the role, since `launch` sets it and srtctl would not. Its env is in srtctl's templating.
   * Throws `Unsupported` if no recipe can say it.
   */
  recipeSettings?(role: Role, subject: Subject): Partial<RoleSettings>;
  /** Drains a worker between points, then flushes its cache. */
  workerProbes(deployment: Deployment): WorkerProbe[];
  /** How to turn its flush on, if a setting can. */
  flushRemedy?(deployment: Deployment): string | undefined;
  /** How a role's flags make it sample drafts, if it has a choice. A golden curve may hold for only one way. */
  draftSampling?(flags: Flags): string;
  /** The flags as its parser groups them, for checks to read. */
  parsed?(flags: Flags): Flags;
  /** The flags with which a role overrides a port that `launch` would choose. */
  portFlags?(role: Role, deployment: Deployment): string[];
  /** Judges an image by the flags that `launch` adds. */
  checkImage?(known: ImageFlags, image: string | undefined, deployment: Deployment): Iterable<Finding>;
  /** A role's flags as InferenceX's single-node launcher needs them spelt. */
  singleNodeFlags?(flags: Flags): Flags;
  /** The counters by which its workers show that they did a point's work. */
  proofs(allocation: Allocation): Proofs;
  /** Reads a replay's hit rates from the metrics that start with its name. Without it, results say that they lack them. */
  cacheUse?(scrape: Scrape): CacheUse;
}
