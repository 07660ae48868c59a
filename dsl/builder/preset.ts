import { type ModelName, modelNamed } from '../catalogue/models.js';
import { type EngineName, engineName, type FrontendName, roleName, type Transfer } from '../schema/deployment.js';
import type { Model } from '../schema/model.js';
import { parse } from '../schema/parse.js';
import type * as options from './options.js';
import type { RolePoint, Setting, Settings } from './point.js';
import type { EnvSettings, FlagSettings } from './role-settings.js';
import { layerOf, type PresetSpec } from './spec.js';

interface RoleTuning<E extends EngineName> {
  readonly flags?: FlagSettings<E>;
  readonly env?: EnvSettings<RolePoint>;
}

/** Each field means what the builder call of that name means. */
export interface PresetOptions<E extends EngineName = EngineName> extends RoleTuning<E> {
  readonly model: ModelName | Model;
  readonly engine: E;
  readonly image?: Setting<string>;
  readonly prefill?: RoleTuning<E>;
  readonly decode?: RoleTuning<E>;
  readonly agg?: RoleTuning<E>;
  readonly context?: Setting<number | undefined>;
  readonly transfer?: Transfer;
  readonly frontend?: Setting<(options.FrontendOptions & { readonly kind: FrontendName }) | undefined>;
  readonly fixedSeq?: Settings<options.FixedSeqOptions>;
  readonly slurm?: Settings<options.SlurmOptions>;
  readonly labels?: Settings<options.LabelOptions>;
}

/** A model served one way: an engine, an image and tuned settings, which a benchmark's own calls override. */
export interface Preset<E extends EngineName = EngineName> extends PresetSpec {
  readonly engine: E;
}

/** Defines a preset, for `.preset()` or as a cluster's default. */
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
