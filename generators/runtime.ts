import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { mapValues } from '../dsl/data.js';
import { engines } from '../dsl/engines/index.js';
import { packagePath } from '../dsl/package-path.js';
import type { GeneratedFile } from './file.js';

/** What each engine logs of its memory, for job/memory.py. */
function memoryPatterns(): GeneratedFile {
  const patterns = mapValues(engines, ({ memory }) => memory && { logged: memory.logged, remedies: memory.remedies });
  const text = JSON.stringify(patterns, (_, value: unknown) => (value instanceof RegExp ? value.source : value), 2);
  return { path: 'runtime/job/memory.json', text: `${text}\n` };
}

/** The shell and Python that run on the cluster, copied as they are, and the data that they read. */
export function runtimeFiles(): GeneratedFile[] {
  const folder = packagePath('templates', 'runtime');
  const code = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(sh|py)$/.test(path))
    .sort()
    .map((path) => {
      const text = readFileSync(join(folder, path), 'utf8');
      return { path: `runtime/${path}`, text, executable: text.startsWith('#!') };
    });
  return [...code, memoryPatterns()];
}
