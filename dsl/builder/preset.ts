import { type ModelName, modelNamed } from '../catalogue/models.js';
import { type EngineName, engineName, type FrontendName, roleName, type Transfer } from '../schema/deployment.js';
import type { Model } from '../schema/model.js';
import { parse } from '../schema/parse.js';
import type * as options from './options.js';
import type { RolePoint, Setting, Settings } from './point.js';
import type { EnvSettings, FlagSettings } from './role-settings.js';
import { layerOf, type PresetSpec } from './spec.js';

interface RoleTuning<E extends EngineName> {
  /** Engine flags, as for `.flags()`. */
  readonly flags?: FlagSettings<E>;
  /** The workers' variables, as for `.env()`. */
  readonly env?: EnvSettings<RolePoint>;
}

/** What a preset holds. Only the model and the engine are required. */
export interface PresetOptions<E extends EngineName = EngineName> extends RoleTuning<E> {
  /** The model that the settings are tuned for, as for `.model()`. */
  readonly model: ModelName | Model;
  /** The engine that the settings are tuned for, as for `.engine()`. */
  readonly engine: E;
  /** The workers' image, as for `.image()`. */
  readonly image?: Setting<string>;
  /** Flags and variables for prefill workers alone. */
  readonly prefill?: RoleTuning<E>;
  /** Flags and variables for decode workers alone. */
  readonly decode?: RoleTuning<E>;
  /** Flags and variables for aggregated workers alone. */
  readonly agg?: RoleTuning<E>;
  /** The context length, as for `.context()`. A function may return `undefined` to keep the default. */
  readonly context?: Setting<number | undefined>;
  /** How the KV cache travels, as for `.transfer()`. */
  readonly transfer?: Transfer;
  /**
   * The frontend's `kind`, with any options of `.frontend()`. A function may return `undefined` to keep the default.
   */
  readonly frontend?: Setting<
    | (options.FrontendOptions & {
        /** Which frontend to run. */
        readonly kind: FrontendName;
      })
    | undefined
  >;
  /** Defaults for the options of `.fixedSeq()`. */
  readonly fixedSeq?: Settings<options.FixedSeqOptions>;
  /** Defaults for the options of `.slurm()`. */
  readonly slurm?: Settings<options.SlurmOptions>;
  /** Defaults for the options of `.labels()`. */
  readonly labels?: Settings<options.LabelOptions>;
}

/** A model served one way: an engine, an image and tuned settings, which a benchmark's own calls override. */
export interface Preset<E extends EngineName = EngineName> extends PresetSpec {
  readonly engine: E;
}

/**
 * Bundles a model, an engine, an image and tuned settings, for `.preset()` or as a cluster's default. A benchmark's own
 * calls win over them. Naming a different model or engine discards the whole preset, so its tuning never leaks.
 *
 * @example
 * ```ts
 * const r1 = definePreset({
 *   model: 'dsr1-fp8',
 *   engine: 'sglang',
 *   image: 'lmsysorg/sglang:v0.5.16-cu130',
 *   agg: { flags: { 'mem-fraction-static': 0.85 } },
 * });
 * cluster('h200').preset(r1).agg(tp8).fixedSeq(1024, 1024).conc(64);
 * ```
 * The script has:
 * ```sh
 * --mem-fraction-static 0.85
 * ```
 */
export function definePreset<E extends EngineName>(preset: PresetOptions<E>): Preset<E> {
  const { model, engine, flags = {}, env = {}, prefill, decode, agg, ...job } = preset;
  const byRole = { prefill, decode, agg };
  parse(engineName, engine, 'engine');
  const layers = [
    layerOf('job', job),
    layerOf('roles', { flags, env }),
    ...roleName.options.flatMap((role) => (byRole[role] ? [layerOf(role, byRole[role])] : [])),
  ];
  return Object.freeze({ model: modelNamed(model), engine, layers });
}
