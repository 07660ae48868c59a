import { groupBy } from '../data.js';
import type { Allocation } from '../schema/allocation.js';
import { settingsOf } from '../identity.js';

/** The images that a config key has gained and lost, whichever of its allocations run them. */
export interface ImageChange {
  readonly configKey: string;
  readonly added: readonly string[];
  readonly removed: readonly string[];
}

/** Each image of an allocation, by setting. */
export function imagesOf(allocation: Allocation): Record<string, string> {
  const images = [...settingsOf(allocation)].filter(([name]) => /^(?!.*\b(flags|env)\.).*\.image$/.test(name));
  return Object.fromEntries(images) as Record<string, string>;
}

export function imagesIn(allocations: readonly Allocation[] = []): string[] {
  return [...new Set(allocations.flatMap((allocation) => Object.values(imagesOf(allocation))))];
}

export function imageChanges(old: readonly Allocation[], current: readonly Allocation[]): ImageChange[] {
  const keyOf = ({ labels }: Allocation): string => labels.configKey;
  const [before, after] = [groupBy(old, keyOf), groupBy(current, keyOf)];
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((configKey) => {
    const [was, now] = [imagesIn(before.get(configKey)), imagesIn(after.get(configKey))];
    const added = now.filter((image) => !was.includes(image));
    const removed = was.filter((image) => !now.includes(image));
    return added.length + removed.length > 0 ? { configKey, added, removed } : [];
  });
}
