import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { Problem } from '../../dsl/problem.js';
import { parse } from '../../dsl/schema/parse.js';
import { line } from '../../dsl/schema/values.js';
import { readYaml } from '../../dsl/srt/yaml/read-yaml.js';
import { toYaml } from '../../generators/yaml.js';

export const changelogFile = 'perf-changelog.yaml';

const lines = z.array(z.string().min(1)).min(1);
const entrySchema = z.looseObject({
  'config-keys': lines,
  description: lines,
  'pr-link': line,
  'scenario-type': lines.optional(),
  'evals-only': z.boolean().optional(),
});

export type ChangelogEntry = z.infer<typeof entrySchema>;

export const readIfPresent = (file: string): Buffer => (existsSync(file) ? readFileSync(file) : Buffer.alloc(0));

/** The entries after the first `skip`. Those before are history, and are not held to today's rules. */
export function entriesOf(bytes: Buffer, file: string, skip = 0): ChangelogEntry[] {
  const { value, markAt } = readYaml(bytes.toString(), file);
  if (value === null) return [];
  if (!Array.isArray(value)) {
    throw new Problem('invalid-changelog', 'A changelog is a YAML list. Start each entry with "- config-keys:".', {
      file,
    });
  }
  return value
    .slice(skip)
    .map((entry, index) => parse(entrySchema, entry, 'entry', { file, line: markAt([skip + index])?.line }));
}

export function countEntries(bytes: Buffer, file: string): number {
  const { value } = readYaml(bytes.toString(), file);
  return Array.isArray(value) ? value.length : 0;
}

/** Whether an entry names a key, itself or by a pattern. In InferenceX's patterns, `*` and `?` alone are special. */
export function names(entry: ChangelogEntry, key: string): boolean {
  return entry['config-keys'].some((pattern) => {
    const source = pattern
      .replace(/[^\w*?]/g, '\\$&')
      .replace(/\*+/g, '.*')
      .replaceAll('?', '.');
    return new RegExp(`^${source}$`).test(key);
  });
}

/** Appends after one empty line, so the old bytes stay an exact prefix. */
export function withEntry(bytes: Buffer, file: string, entry: ChangelogEntry): Buffer {
  const old = bytes.toString();
  const text = toYaml([parse(entrySchema, entry, 'entry')]);
  const unixOld = old.replaceAll('\r\n', '\n');
  const gap = old === '' || unixOld.endsWith('\n\n') ? '' : unixOld.endsWith('\n') ? '\n' : '\n\n';
  const addition = (gap + text).replaceAll('\n', old === unixOld ? '\n' : '\r\n');
  try {
    readYaml(old + addition, file);
  } catch {
    const message = 'No entry can follow what this file holds. Make it one list, with each "-" at the start of a line.';
    throw new Problem('invalid-changelog', message, { file });
  }
  return Buffer.concat([bytes, Buffer.from(addition)]);
}
