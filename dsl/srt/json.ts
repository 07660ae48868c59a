import { isObject as isPlainObject } from '../data.js';
import type { Json, JsonObject } from '../schema/values.js';

export type Path = readonly string[];

export const isObject = isPlainObject as (value: unknown) => value is JsonObject;

/** A mapping as it is. Anything else has no fields. */
export const blockOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export function valueAt(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce((value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined), root);
}

/** A copy with the value at a path replaced or, given undefined, removed along with any mapping that leaves empty. */
export function withValue(root: Json | undefined, [key = '', ...rest]: Path, value: Json | undefined): JsonObject {
  const object = blockOf(root);
  const child = rest.length > 0 ? withValue(valueAt(object, [key]), rest, value) : value;
  if (child !== undefined && (value !== undefined || !isEmpty(child))) return { ...object, [key]: child };
  return Object.fromEntries(Object.entries(object).filter(([name]) => name !== key));
}

export function isEmpty(value: Json): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

/** Every value that is not a mapping with keys of its own, with its path. */
export function leavesOf(object: JsonObject): [Path, Json][] {
  return Object.entries(object).flatMap(([key, value]): [Path, Json][] =>
    isObject(value) && !isEmpty(value)
      ? leavesOf(value).map(([path, leaf]) => [[key, ...path], leaf])
      : [[[key], value]],
  );
}

/** The object that a text such as `{"method": "mtp"}` spells, if it spells one exactly. */
export function parseObject(text: Json): JsonObject | undefined {
  if (typeof text !== 'string' || !/^\s*\{/.test(text) || /\d{16}/.test(text)) return undefined;
  try {
    return JSON.parse(text) as JsonObject;
  } catch {
    return undefined;
  }
}

const pythonWords = { true: 'True', false: 'False', null: 'None', Infinity: 'inf', '-Infinity': '-inf', NaN: 'nan' };

function pythonRepr(value: Json): string {
  if (typeof value === 'string') return `'${value}'`;
  if (Array.isArray(value)) return `[${value.map(pythonRepr).join(', ')}]`;
  if (!isObject(value)) return pythonWords[String(value) as keyof typeof pythonWords] ?? String(value);
  const entries = Object.entries(value).map(([key, child]) => `'${key}': ${pythonRepr(child)}`);
  return `{${entries.join(', ')}}`;
}

/** A value as Python prints it, which is how srtctl puts it in a name or on a command line. */
export function pythonText(value: Json): string {
  return typeof value === 'string' ? value : pythonRepr(value);
}
