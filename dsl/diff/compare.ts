import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../identity.js';
import type { Json } from '../schema/values.js';

/** One setting, before and after. A side is left out where the setting is not set. */
export interface Change {
  readonly setting: string;
  readonly old?: Json;
  readonly new?: Json;
}

export function compareSettings(before: Settings, after: Settings): Change[] {
  return [...new Set([...after.keys(), ...before.keys()])]
    .map((setting) => ({ setting, old: before.get(setting), new: after.get(setting) }))
    .filter((change) => !isDeepStrictEqual(change.old, change.new));
}
