import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../dsl/package-path.js';
import type { GeneratedFile } from './file.js';

/** The shell and Python that run on the cluster, copied as they are. */
export function runtimeFiles(): GeneratedFile[] {
  const folder = packagePath('templates', 'runtime');
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.(sh|py)$/.test(path))
    .sort()
    .map((path) => {
      const text = readFileSync(join(folder, path), 'utf8');
      return { path: `runtime/${path}`, text, executable: text.startsWith('#!') };
    });
}
