import type { KnownFlags } from '../flags/typings.js';
import type { EngineName, RoleName } from '../schema/deployment.js';
import type { EnvValue, FlagValue } from './options.js';
import type { Point, RolePoint, Setting } from './point.js';

/** Settings for every role, or for one. Overloads could not be called on an array of mixed engines. */
export type ForRoles<Settings> = [settings: Settings] | [role: RoleName, settings: Settings];

/** Any value, written so that editors still offer a flag's own choices. */
type Suggesting<Choices> = Choices | Exclude<FlagValue, string> | (string & Record<never, never>);
type Suggestions<Known> = { readonly [Flag in keyof Known]?: Setting<Suggesting<Known[Flag]>, RolePoint> };

/** Engine flags without their dashes. Editors complete the catalogued ones, and `check` judges them by the image. */
export type FlagSettings<E extends EngineName> = Setting<
  Suggestions<KnownFlags<E>> & Readonly<Record<string, Setting<FlagValue, RolePoint>>>,
  RolePoint
>;

/** Environment variables. Numbers and booleans become text. */
export type EnvSettings<P = Point> = Setting<Readonly<Record<string, Setting<EnvValue, P>>>, P>;
