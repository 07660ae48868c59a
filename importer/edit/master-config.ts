import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../../dsl/data.js';
import { Problem } from '../../dsl/problem.js';
import type { Json, JsonObject } from '../../dsl/schema/values.js';
import { readYaml } from '../../dsl/srt/yaml/read-yaml.js';

/** An entry's value, and its YAML from the key on. */
export interface Replacement {
  readonly value: Json;
  readonly text: string;
}

export function masterEntries(text: string, file: string): JsonObject {
  const value = readYaml(text, file).value ?? {};
  if (isObject(value)) return value as JsonObject;
  throw new Problem('invalid-master', 'A master config maps config keys to entries. Check the path.', { file });
}

const isFiller = (line: string): boolean => /^\s*(#|$)/.test(line);

function holds(text: string, file: string, expected: JsonObject): boolean {
  try {
    return isDeepStrictEqual(masterEntries(text, file), expected);
  } catch {
    return false;
  }
}

/** Replaces or appends top-level entries. Every other byte stays, the comments around a replaced entry too. */
export function setEntries(text: string, file: string, entries: ReadonlyMap<string, Replacement>): string {
  const old = masterEntries(text, file);
  const { markAt } = readYaml(text, file);
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const lines = text.slice(mark.length).split(/(?<=\n)/);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const starts = new Map(Object.keys(old).map((key) => [key, markAt([key])!.line - 1]));

  let appended = '';
  for (const [key, entry] of entries) {
    const written = entry.text.replaceAll('\n', newline);
    const start = starts.get(key);
    if (start === undefined) {
      appended += newline + written;
    } else if (!isDeepStrictEqual(old[key], entry.value)) {
      const next = Math.min(lines.length, ...[...starts.values()].filter((other) => other > start));
      const end = lines.findLastIndex((line, index) => index < next && !isFiller(line)) + 1;
      lines.fill('', start, end)[start] = written;
    }
  }
  const kept = lines.join('');
  const separated = kept === '' ? appended.trimStart() : appended && (kept.endsWith('\n') ? '' : newline) + appended;
  const edited = mark + kept + separated;

  const expected = { ...old, ...Object.fromEntries([...entries].map(([key, { value }]) => [key, value])) };
  if (holds(edited, file, expected)) return edited;
  const message = `Writing ${[...entries.keys()].join(', ')} would break other entries. Write this file as a plain block mapping whose other entries use no anchor of these.`;
  throw new Problem('invalid-master', message, { file });
}
