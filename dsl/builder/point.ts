import { isObject, mapValues } from '../data.js';
import type { Parallelism, RoleName, Speculation } from '../schema/deployment.js';

/** A role's layout, as a setting's function sees it. */
export type RoleLayout = Parallelism & { readonly workers: number; readonly gpus: number };

/** What a setting may depend on. Points whose settings come out alike share an allocation. */
export interface Point {
  /** The concurrency. 0 for a custom workload that lists none. */
  readonly conc: number;
  /** The input length. 0 unless the workload is `.fixedSeq()`. */
  readonly isl: number;
  /** The output length. 0 unless the workload is `.fixedSeq()`. */
  readonly osl: number;
  /** True on servers that are started only for an eval. */
  readonly evalOnly: boolean;
  /** What `.speculate()` asked for at this point, if anything. */
  readonly speculation?: Speculation;
  /** The layout of each role that the benchmark has, with the fields of a `RolePoint`'s `layout`. */
  readonly layouts: Readonly<Partial<Record<RoleName, RoleLayout>>>;
}

/** What a role's flags and env may depend on. */
export interface RolePoint extends Point {
  /** The role whose setting is asked for. */
  readonly role: RoleName;
  /** That role's `tp`, `ep`, `dp`, `pp`, `dcp`, `pcp` and `dwdp`, its `workers`, and the `gpus` of one worker. */
  readonly layout: RoleLayout;
}

/** A value, or a function that gives it for each point: `({ conc }) => conc`. */
export type Setting<T, P = Point> = T | ((point: P) => T);

/** Options of which each may be a function of the point. */
export type EachSetting<T, P = Point> = { readonly [K in keyof T]: Setting<T[K], P> };

/** Options of which each, or the whole, may be a function of the point. */
export type Settings<T, P = Point> = Setting<EachSetting<T, P>, P>;

export function dependsOnPoint(setting: unknown): boolean {
  if (typeof setting === 'function') return true;
  return (Array.isArray(setting) || isObject(setting)) && Object.values(setting).some(dependsOnPoint);
}

/** Calls every function in a setting, at any depth. */
export function evaluate(setting: unknown, point: Point): unknown {
  if (typeof setting === 'function') return evaluate(setting(point), point);
  if (Array.isArray(setting)) return setting.map((item) => evaluate(item, point));
  return isObject(setting) ? mapValues(setting, (value) => evaluate(value, point)) : setting;
}
