import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { agenticPace } from '../../dsl/resolve/workload.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { isMeasured, isProfile, type Stage } from '../../dsl/schema/stage.js';
import { type EstimateOptions, marginOf } from './saving/estimates.js';
import type { Submission } from './submission.js';

/** Changes made at submission. Each leaves alone an allocation that it does not apply to. */
export interface Overrides {
  /** Each `PATH=VALUE` as given. They act on the benchmark, before the others. */
  readonly set?: string[];
  readonly evalOnly?: boolean;
  readonly evalLimit?: number;
  readonly agentxFast?: boolean;
  readonly requirePower?: boolean;
  /** Changes nothing, but names the run folders whose points are measured again. */
  readonly rerunOf?: readonly string[];
}

/** What submission.json keeps of a command's options. */
export function recordOf(
  options: Overrides & EstimateOptions & { readonly resume?: boolean },
): Submission['overrides'] {
  const { set, resume, evalOnly, evalLimit, agentxFast, requirePower } = options;
  const rerunOf = options.rerunOf?.map((folder) => basename(realpathSync(folder)));
  const given = Object.entries({
    set,
    resume,
    evalOnly,
    evalLimit,
    agentxFast,
    requirePower,
    rerunOf,
    fitTime: marginOf(options),
  });
  return Object.fromEntries(given.flatMap(([name, value]) => (value || value === 0 ? [[name, value]] : [])));
}

function overriddenStage(stage: Stage, { evalLimit, agentxFast }: Overrides): Stage {
  if (stage.kind === 'agentic' && !stage.profile && agentxFast) return { ...stage, ...agenticPace(true) };
  // The other frameworks fix their own cases.
  if (stage.kind === 'eval' && stage.framework === 'lm-eval' && evalLimit) return { ...stage, limit: evalLimit };
  return stage;
}

/** The allocation with only these stages, or nothing if there are none. Power is not sampled around evals and profiles alone. */
export function withStages(allocation: Allocation, stages: readonly Stage[]): Allocation | undefined {
  if (stages.length === 0) return undefined;
  const power = stages.every((stage) => stage.kind === 'eval' || isProfile(stage)) ? undefined : allocation.power;
  return { ...allocation, stages: [...stages], power };
}

export function overridden(allocation: Allocation, overrides: Overrides): Allocation | undefined {
  const stages = allocation.stages
    .filter(({ kind }) => kind === 'eval' || !overrides.evalOnly)
    .map((stage) => overriddenStage(stage, overrides));
  const required = overrides.requirePower && allocation.cluster.gpu && stages.some(isMeasured);
  const power = required ? { intervalMs: 1000, ...allocation.power, required: true } : allocation.power;
  return withStages({ ...allocation, power }, stages);
}

export const allOverridden = (allocations: readonly Allocation[], overrides: Overrides): Allocation[] =>
  allocations.flatMap((each) => overridden(each, overrides) ?? []);
