import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../schema/values.js';
import type { Settings } from './settings.js';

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

const measures: readonly (readonly [RegExp, string])[] = [
  [/^fixedSeq\.(isl|osl|rangeRatio)$/, 'requests have other lengths'],
  [
    /^(fixedSeq\.(chatTemplate|backend)|eval\..+\.backend|model\.(chatEncoder|tokenizer))$/,
    'prompts are encoded differently',
  ],
  [/^(fixedSeq|agentic)\.client$/, 'another client measures'],
  [/^fixedSeq\.requestRate$/, 'requests arrive at another rate'],
  [/^agentic\.(traces\.\w+|durationSeconds|fast|thinking)$/, 'another workload is replayed'],
  [/^eval\..+\.(limit|dataset)$/, 'other samples are scored'],
  [/^custom\.(type|command|fields\..+)$/, 'another workload runs'],
  [/^model\.id$/, 'another model is served'],
];

/** Why results from before a change of this setting cannot be compared with those after it, if they cannot. */
export function incomparability(setting: string): string | undefined {
  const firstOfItsKind = setting.replace(/#\d+/, '');
  return measures.find(([pattern]) => pattern.test(firstOfItsKind))?.[1];
}
