import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../..', import.meta.url));

/** Whether a shell command succeeds. A missing tool skips its tests, saying so, except in CI, where it fails them. */
export function hasTool(tool: string, probe = `command -v ${tool}`) {
  if (spawnSync('bash', ['-c', probe], { stdio: 'ignore' }).status === 0) return true;
  if (process.env.CI) throw new Error(`${tool} is not installed, and CI may not skip its tests.`);
  console.warn(`Skipping the tests that need ${tool}, which is not installed.`);
  return false;
}

/** The path of upstream reference data kept beside the checkout, or undefined, saying so, where it is absent. */
export function referenceData(path: string) {
  const found = fileURLToPath(new URL(`../../../shared/data/${path}`, import.meta.url));
  if (existsSync(found)) return found;
  console.warn(`Skipping the tests that need ../shared/data/${path}, which is absent.`);
  return undefined;
}
