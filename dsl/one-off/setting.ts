/** Reads the `PATH=VALUE` of a `--set`. */
import type { z } from 'zod';
import { blame, type CallSite } from '../builder/call-site.js';
import { isSecret } from '../checks/environment.js';
import { flatten } from '../identity.js';
import { Problem } from '../problem.js';
import { parse } from '../schema/parse.js';
import { formsOf, isFreeForm, type Target, targetOf } from './paths.js';

export interface OneOff extends Omit<Target, 'schema'> {
  readonly text: string;
  /** `undefined` removes the setting, as it does in a recipe. */
  readonly value: unknown;
}

export const labelOf = (settings: readonly Pick<OneOff, 'text'>[]): string =>
  settings.map(({ text }) => `--set ${text}`).join(' ');

/** The option stands where a recipe's file and line would. */
export const siteOf =
  (...settings: Pick<OneOff, 'text'>[]): CallSite =>
  () => ({ file: `${labelOf(settings)}:` });

/** The text itself where it is no JSON, or is a number that would lose digits, as a commit's hash can be. */
function jsonOrText(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? text : value;
  } catch {
    return text;
  }
}

/** The first reading that the schema accepts. Text comes early, so that `1.10` stays as typed wherever text will do. */
function valueOf(path: string, schema: z.ZodType, text: string): unknown {
  const json = jsonOrText(text);
  const items = text.split(',').map((item) => item.trim());
  const readings = isFreeForm(schema)
    ? [json]
    : [...(typeof json === 'boolean' ? [json] : []), text, json, items, items.map(jsonOrText)];
  if (/^\.\d+$/.test(text)) readings.splice(isFreeForm(schema) ? 0 : readings.length, 0, Number(text));
  const accepted = text === 'undefined' ? -1 : readings.findIndex((each) => schema.safeParse(each).success);
  if (accepted >= 0) return readings[accepted];
  const isList = /^(array|tuple)$/.test(formsOf(schema)[0]!.type) && !Array.isArray(json);
  const meant = text === 'undefined' ? undefined : isList ? items.map(jsonOrText) : json;
  parse(schema, meant, path);
  return meant;
}

/** Comes before anything else that could fail, since other messages repeat the whole text. */
function refuseSecrets(path: string, text: string): void {
  for (const [leaf, value] of flatten(jsonOrText(text), path)) {
    const name = leaf.split('.').at(-1)!;
    if (!isSecret(name, String(value))) continue;
    throw new Problem(
      'written-secret',
      `${name} looks like a secret, and --set would write its value into the job's files. ` +
        `Export it in this shell, and pass it by name with --set secrets=${name}.`,
    );
  }
}

/** `text` holds an `=`. Throws a `Problem` for an unknown path, or a value that the path cannot take. */
export function readOneOff(text: string): OneOff {
  const path = text.slice(0, text.indexOf('='));
  const given = text.slice(path.length + 1);
  refuseSecrets(path, given);
  return blame(siteOf({ text }), () => {
    const { schema, ...target } = targetOf(path);
    // It is more often a shell variable that was not set than a wish for an empty word.
    if (given === '' && isFreeForm(schema))
      throw new Problem(
        'invalid-value',
        'The value is empty. Give one, true for a bare flag, or undefined to remove it.',
      );
    return { ...target, text, value: valueOf(path, schema, given) };
  });
}
