import { withoutProfiles } from '../allocation.js';
import { settingsOf } from '../identity.js';
import type { Allocation } from '../schema/allocation.js';
import type { Json } from '../schema/values.js';
import { sha256 } from '../sha256.js';
import { type Row, rowOf } from './row.js';

/** Python switches to an exponent below 1e-4, and gives it at least two digits. */
function pythonNumber(value: number): string {
  const small = value !== 0 && Math.abs(value) < 1e-4;
  return small ? value.toExponential().replace(/e-(\d)$/, 'e-0$1') : String(value);
}

/** The bytes of Python's `json.dumps(value, sort_keys=True, separators=(',', ':'))`. */
function pythonJson(value: Json): string {
  if (typeof value === 'number') return pythonNumber(value);
  if (Array.isArray(value)) return `[${value.map(pythonJson).join(',')}]`;
  if (typeof value === 'object' && value !== null) {
    const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
    return `{${entries.map(([key, each]) => `${pythonJson(key)}:${pythonJson(each)}`).join(',')}}`;
  }
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\u007f-\uffff]/g, escape);
}

/** InferenceX's `recipe-fingerprint` of an unmarked row, with the recipe that it runs if there is one. */
export function rowFingerprint(row: Row, recipe?: Json): string {
  const { conc, 'exp-name': name, ...identity } = row;
  return sha256(pythonJson(recipe === undefined ? identity : { row: identity, recipe: [recipe] }));
}

/** The fingerprint of a run of the generated files. It is the same at every concurrency and on every site. */
export function fingerprintOf(allocation: Allocation): string {
  const serving = [...settingsOf(withoutProfiles(allocation))].filter(
    ([name]) => !/^(cluster|slurm)\.|\.(conc|search\.known)$/.test(name),
  );
  return rowFingerprint(rowOf(allocation, allocation.stages[0]!), Object.fromEntries(serving));
}
