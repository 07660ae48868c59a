import { frozen, isObject } from '../data.js';
import type { Place } from '../problem.js';
import type { Cluster } from '../schema/cluster.js';
import type { EngineName, RoleName } from '../schema/deployment.js';
import type { Model } from '../schema/model.js';
import type { SearchPlan } from '../schema/search.js';
import type { EvalStage } from '../schema/stage.js';
import type { Coordinate } from './axes.js';
import { type CallSite, callSite } from './call-site.js';
import type { CustomValues, EvalValues, JobValues } from './options.js';
import { dependsOnPoint, type RoleLayout } from './point.js';

/** One call's settings, still holding their functions. */
export interface Layer {
  readonly scope: 'job' | 'roles' | RoleName;
  readonly settings: Readonly<Record<string, unknown>>;
  readonly isStatic: boolean;
  readonly site: CallSite;
}

export function layerOf(scope: 'job', settings: { readonly [K in keyof JobValues]?: unknown }): Layer;
export function layerOf(scope: 'roles' | RoleName, settings: object): Layer;
export function layerOf(scope: Layer['scope'], settings: object): Layer {
  return { scope, settings: frozen({ ...settings }), isStatic: !dependsOnPoint(settings), site: callSite() };
}

export type Workload =
  | { readonly kind: 'fixedSeq'; readonly isl: number; readonly osl: number }
  | { readonly kind: 'agentic' }
  | ({ readonly kind: 'custom' } & CustomValues);

export type EvalRequest = Pick<EvalStage, 'framework' | 'suite'> & EvalValues;

export interface PresetSpec {
  readonly model: Model;
  readonly engine: EngineName;
  readonly layers: readonly Layer[];
}

/** All that a chain of calls has said. */
export interface Spec {
  readonly cluster: Cluster;
  readonly preset?: PresetSpec;
  readonly name?: string;
  readonly axes?: readonly Coordinate[];
  readonly model?: Model;
  readonly engine?: EngineName;
  readonly layouts?: Readonly<Partial<Record<RoleName, RoleLayout>>>;
  readonly workload?: Workload;
  /** For a search, its upper bound. */
  readonly conc?: readonly number[];
  readonly search?: SearchPlan;
  readonly repeat?: number;
  readonly profile?: { readonly conc?: number; readonly steps: number };
  /** The workloads that run after this one on the same servers. Only `shareServers()` gives it, even if empty. */
  readonly others?: readonly Spec[];
  readonly evals: readonly EvalRequest[];
  /** Derive no flag or variable that was not asked for. */
  readonly bare: boolean;
  readonly layers: readonly Layer[];
  /** Newest first. */
  readonly calls: CallHistory;
}

export const workloadsOf = ({ others = [], ...first }: Spec): Spec[] => [first, ...others];

/** The spec with these in place of its workloads. */
export const withWorkloads = (spec: Spec, [first, ...others]: readonly Spec[]): Spec => ({
  ...first!,
  others: spec.others && others,
});

export interface CallHistory {
  readonly method: string;
  readonly site: CallSite;
  readonly earlier?: CallHistory;
}

/** The call that a derived flag comes from. */
const derivedFrom = { context: /^(context-length|max-model-len|max_seq_len|ctx-size)$/, speculate: /^speculative/ };

/** The latest call that set a flag or variable, or of a method by that name. Failing those, the end of the chain. */
export function placeOfSetting({ calls, layers }: Spec, setting = ''): Place | undefined {
  const names = (settings: unknown): boolean => isObject(settings) && Object.hasOwn(settings, setting);
  const layer = layers.findLast(
    ({ settings }) => names(settings.flags) || names(settings.env) || names(settings.jobEnv),
  );
  let call: CallHistory | undefined = calls;
  const method = Object.entries(derivedFrom).find(([, flags]) => flags.test(setting))?.[0] ?? setting;
  while (call && call.method !== method) call = call.earlier;
  return (layer ?? call ?? calls).site();
}
