import { gpuHours } from '../allocation.js';
import { groupBy, sum } from '../data.js';
import { type Change, compareSettings, ruleFor } from '../identity.js';
import type { Allocation } from '../schema/allocation.js';
import { type ImageChange, imageChanges } from './images.js';
import { pairAllocations } from './pair.js';

export interface SharedChange extends Change {
  readonly allocations: readonly string[];
  /** Why new results cannot be compared with earlier ones. */
  readonly incomparable?: string;
}

/** What will be different on the cluster. Allocations go by their present names. */
export interface PlanDiff {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly changed: readonly string[];
  /** A new name alone is not a change. */
  readonly renamed: readonly { readonly old: string; readonly new: string }[];
  readonly changes: readonly SharedChange[];
  readonly images: readonly ImageChange[];
  /** The config keys that still exist and now run something else. */
  readonly configKeys: readonly string[];
  /** The most that running every added and changed allocation can cost. */
  readonly gpuHours: number;
  /** The scripts under `runtime/` that differ, where the old ones are known. */
  readonly runtime?: readonly string[];
  /** The scripts and recipes that this release writes differently for the same settings. */
  readonly rewritten?: readonly string[];
}

const namesOf = (allocations: readonly Allocation[]): string[] => allocations.map(({ name }) => name);

export function diffPlans(old: readonly Allocation[], current: readonly Allocation[]): PlanDiff {
  const { pairs, removed } = pairAllocations(old, current);
  const added = pairs.filter(({ before }) => !before).map(({ after }) => after.allocation);
  const kept = pairs.flatMap(({ before, after }) =>
    before
      ? { was: before.allocation, now: after.allocation, changes: compareSettings(before.settings, after.settings) }
      : [],
  );
  const changed = kept.filter(({ changes }) => changes.length > 0);
  const rerun = [...added, ...changed.map(({ now }) => now)];
  const touched = new Set([...rerun, ...removed, ...changed.map(({ was }) => was)].map((a) => a.labels.configKey));
  const alike = groupBy(
    changed.flatMap(({ now, changes }) => changes.map((change) => ({ change, name: now.name }))),
    ({ change }) => JSON.stringify(change),
  );
  return {
    added: namesOf(added),
    removed: namesOf(removed),
    changed: changed.map(({ now }) => now.name),
    renamed: kept
      .filter(({ was, now }) => was.name !== now.name)
      .map(({ was, now }) => ({ old: was.name, new: now.name })),
    changes: [...alike.values()].map((group) => {
      const { change } = group[0];
      return { ...change, incomparable: ruleFor(change.setting)?.why, allocations: group.map(({ name }) => name) };
    }),
    images: imageChanges(old, current),
    configKeys: [...new Set(current.map(({ labels }) => labels.configKey))].filter((key) => touched.has(key)),
    gpuHours: sum(rerun.map(gpuHours)),
  };
}

export function isUnchanged({ added, removed, changed }: PlanDiff): boolean {
  return added.length + removed.length + changed.length === 0;
}
