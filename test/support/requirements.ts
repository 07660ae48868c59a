import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../..', import.meta.url));

/** Whether a shell command succeeds. A missing tool skips its tests, saying so, except in CI, where it fails them. */
export function hasTool(tool: string, probe = `command -v ${tool}`) {
  if (spawnSync('bash', ['-c', probe], { stdio: 'ignore' }).status === 0) return true;
  if (process.env.CI) throw new Error(`${tool} is not installed, and CI may not skip its tests.`);
  console.warn(`Skipping the tests that need ${tool}, which is not installed.`);
  return false;
}

/**
 * The path of upstream reference data kept beside the checkout. With no `../shared` its tests are skipped, saying so.
 * A `../shared` that lacks the data fails them, since they were meant to run.
 */
export function referenceData(path: string, shared = join(repository, '../shared')) {
  const found = join(shared, 'data', path);
  if (existsSync(found)) return found;
  if (existsSync(shared))
    throw new Error(`../shared exists but lacks data/${path}. Restore it, or move ../shared away.`);
  console.warn(`Skipping the tests that need ../shared/data/${path}, since there is no ../shared.`);
  return undefined;
}
