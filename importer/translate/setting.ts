import type { Benchmark } from '../../dsl/builder/benchmark.js';
import type { Env, JsonObject } from '../../dsl/schema/values.js';
import { leavesOf, type Path } from '../../dsl/srt/json.js';
import { literal } from '../emit/literal.js';

/** The builder's calls, in the order that they are written. */
export const methods = [
  'name',
  'model',
  'engine',
  'image',
  'agg',
  'disagg',
  'role',
  'spread',
  'speculate',
  'transfer',
  'offload',
  'flags',
  'env',
  'jobEnv',
  'frontend',
  'service',
  'mount',
  'setupScript',
  'slurm',
  'power',
  'labels',
  'srt',
  'waive',
  'client',
  'fixedSeq',
  'agentic',
  'custom',
  'conc',
  'eval',
] as const satisfies readonly (keyof Benchmark)[];

/** `about` is the comment above a benchmark, and `evalFlags` a `.flags()` of its own for what only an eval gets. */
export type Method = (typeof methods)[number] | 'about' | 'evalFlags';

/** The smallest thing that siblings can share: a whole call, or one key of a call whose objects merge. */
export interface Setting {
  readonly method: Method;
  /** The call's first argument where that says what it applies to: a role, a frontend, a service. */
  readonly subject?: string;
  /** Within the call's object. Empty for a whole call. */
  readonly path: Path;
  /** The value's source or, for a whole call, that of its remaining arguments. */
  readonly code: string;
  readonly comment?: string;
  /** Its place among its neighbours matters, so it cannot move to a base without them. */
  readonly isOrdered?: boolean;
}

export interface Workload {
  /** The client's variables, where the workload has taken some for itself. */
  readonly env?: Env;
  /** The Hub id that the client is given. */
  readonly modelId?: string;
  /** The offload label that it is given. */
  readonly offloading?: string;
  readonly settings: readonly Setting[];
  /** A word for the workload: `8k1k`, `agentic`, `gsm8k`. */
  readonly title: string;
  /** What the recipe itself says that it runs. */
  readonly isl?: number;
  readonly osl?: number;
  readonly conc?: readonly number[];
  readonly chatEncoder?: 'deepseek-v4' | null;
}

/** A whole call. A last argument that is an empty object is left out. */
export function call(method: Method, given: readonly unknown[], subject?: string): Setting {
  const code = given.map(literal).filter((argument) => argument !== literal({}));
  return { method, subject, path: [], code: code.join(', ') };
}

/** One setting for each key that has a value. `under` says where in the call's object the keys go. */
export function keys(method: Method, values: object | undefined, under: Path = [], subject?: string): Setting[] {
  return Object.entries(values ?? {}).flatMap(([key, value]: [string, unknown]) =>
    value === undefined ? [] : [{ method, subject, path: [...under, key], code: literal(value) }],
  );
}

/** One setting for each leaf of an object that merges by key at every level. */
export function leaves(method: Method, values: JsonObject, subject?: string): Setting[] {
  return leavesOf(values).map(([path, value]) => ({ method, subject, path, code: literal(value) }));
}

/** Two settings in one slot replace each other. */
export function slotOf({ method, subject, path }: Setting): string {
  return JSON.stringify([method, subject, path]);
}
