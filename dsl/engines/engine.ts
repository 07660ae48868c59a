import type {
  EngineName,
  FrontendName,
  Offload,
  Parallelism,
  RoleName,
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
  readonly servedName?: string;
  readonly context?: number;
  readonly prefixCaching?: boolean;
  readonly speculation?: Speculation;
  /** The acceptance length to simulate. */
  readonly acceptance?: number;
  readonly transfer?: Transfer;
  readonly rdmaDevices?: readonly string[];
  readonly offload?: Offload;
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
  /** The acceptance length being simulated. */
  readonly acceptance?: number;
  readonly transfer?: Transfer;
}

/** Translates between engine-neutral settings and one engine's flags. Throws a `Problem` for what it cannot do. */
export interface Engine {
  readonly name: EngineName;
  /** The frontend for a benchmark that names none. */
  defaultFrontend(shape: { readonly disagg: boolean; readonly workers: number }): FrontendName;
  /** One spelling for all of a flag's aliases, so that a later setting replaces an earlier one. */
  canonicalFlag(flag: string): string;
  /** The settings that the user's own are merged over, and any of srt-slurm's engine-wide knobs that they need. */
  lower(intent: RoleIntent): RoleSettings & { readonly options?: JsonObject };
  /** Rewrites merged flags that would not mean what they say, such as `false` on a flag that defaults to on. */
  finish(flags: Flags): Flags;
  /** Drops whatever changes the model's output, and raises an explicit context to at least `context`. */
  forEval(settings: RoleSettings, context: number): RoleSettings;
  read(settings: RoleSettings & { readonly gpus: number }): RoleFacts;
}
