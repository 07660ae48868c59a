// Free-form maps, read as srtctl hands them to a process.
import { mapValues } from '../../dsl/data.js';
import type { Engine } from '../../dsl/engines/engine.js';
import { engines } from '../../dsl/engines/index.js';
import type { EngineName } from '../../dsl/schema/deployment.js';
import { type Env, env, type Flags, flags, type Json } from '../../dsl/schema/values.js';
import { type Fields, mapping } from '../../dsl/srt/fields.js';
import { isObject, parseObject, pythonText } from '../../dsl/srt/json.js';
import { survivesFormat } from '../../dsl/srt/values.js';
import type { Setting } from './setting.js';

/** A map whose values srtctl wants as text. */
export function takeTexts(fields: Fields, field: string): Record<string, string> {
  return mapValues(fields.take(field, mapping) ?? {}, (value, key) => {
    const text = pythonText(value);
    if (text !== value)
      fields.warn('not-text', field, `is not quoted, so srtctl refuses it. It is imported as "${text}".`, [key]);
    return text;
  });
}

export function takeEnv(fields: Fields, field: string): Env {
  return fields.check(field, env, takeTexts(fields, field));
}

/** Takes the variables that `isPlain` accepts, and leaves the others to be carried raw. */
function takePlainEnv(fields: Fields, field: string, isPlain: (value: string) => boolean): Env {
  const given = Object.entries(takeEnv(fields, field));
  for (const [name, value] of given) if (!isPlain(value)) fields.set(`${field}.${name}`, value);
  return Object.fromEntries(given.filter(([, value]) => isPlain(value)));
}

/** srtctl halves doubled braces in a worker's variables. */
export function takeRoleEnv(fields: Fields, field: string, engine: EngineName): Env {
  if (engines[engine].flagStyle === 'file') return takeEnv(fields, field);
  const plain = takePlainEnv(fields, field, (value) => survivesFormat(value.replace(/\{\{|\}\}/g, '')));
  return mapValues(plain, (value) => value.replace(/([{}])\1/g, '$1'));
}

export function takeJobEnv(fields: Fields, engine: EngineName): Env {
  return takePlainEnv(fields, 'environment', (value) => engines[engine].flagStyle === 'file' || survivesFormat(value));
}

function commandLineValue(fields: Fields, field: string, flag: string, value: Json): Json {
  if (isObject(value)) {
    const remedy = 'It is imported as that text; write it as an object to have it passed as JSON.';
    fields.warn('mapping-flag', field, `is a mapping, which srtctl prints as Python and not as JSON. ${remedy}`, [
      flag,
    ]);
  }
  const isPrinted = isObject(value) || (typeof value === 'number' && !Number.isFinite(value));
  return isPrinted ? pythonText(value) : value;
}

/** Options for a command line, where srtctl leaves out `false` and `null`. */
export function takeOptions(fields: Fields, field: string): Flags {
  const given = Object.entries(fields.take(field, mapping) ?? {}).filter(
    ([, value]) => value !== false && value !== null,
  );
  const printed = given.map(([flag, value]) => [flag, commandLineValue(fields, field, flag, value)]);
  return fields.check(field, flags, Object.fromEntries(printed));
}

/** A role's `args`, with JSON text turned into objects, which siblings can share key by key. */
export function takeEngineFlags(fields: Fields, field: string, engine: Engine): Flags {
  if (engine.flagStyle === 'file') return fields.take(field, flags) ?? {};
  for (const [flag, value] of Object.entries(fields.peek(field) ?? {})) {
    if (value !== false || flag in engine.finish({ [flag]: false })) continue;
    const complaint =
      'is false, which srtctl leaves out, so it stays on. It is imported as absent; set it to false to turn it off.';
    fields.warn('false-flag', field, complaint, [flag]);
  }
  const given = takeOptions(fields, field);
  // srtctl sorts the flags, and of two spellings an engine obeys the later.
  const obeyed = new Map(
    Object.keys(given)
      .sort()
      .map((flag) => [engine.canonicalFlag(flag), flag]),
  );
  const kept = Object.entries(given).filter(([flag]) => {
    const winner = obeyed.get(engine.canonicalFlag(flag));
    if (winner !== flag)
      fields.warn('duplicate-key', field, `is overridden by ${winner}, the same flag, and is left out.`, [flag]);
    return winner === flag;
  });
  return mapValues(Object.fromEntries(kept), (value) => parseObject(value) ?? value);
}

/** Gives settings the comments of their keys. The first `skip` steps of a setting's path are not in the recipe's. */
export function commented(fields: Fields, field: string, settings: readonly Setting[], skip = 0): Setting[] {
  return settings.map((setting) => ({ ...setting, comment: fields.markAt(field, setting.path.slice(skip))?.comment }));
}
