import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { projectScript } from '../../dsl/launch/paths.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { sha256 } from '../../dsl/sha256.js';

/** Makes a script's content a setting, so that an edit of it is reviewed, swept and resumed like any other. */
export function withSetupHash(allocation: Allocation, project: string): Allocation {
  const script = projectScript(allocation.deployment);
  const file = script && join(project, script);
  if (!file || !statSync(file, { throwIfNoEntry: false })?.isFile()) return allocation;
  return { ...allocation, deployment: { ...allocation.deployment, setupSha256: sha256(readFileSync(file)) } };
}

/** The scripts that a plan depends on, as it found them. A missing one has an empty hash, which no file matches. */
export function setupScriptsOf(allocations: readonly Allocation[], project: string): { file: string; hash: string }[] {
  const hashes = new Map(allocations.map(({ deployment }) => [projectScript(deployment), deployment.setupSha256]));
  return [...hashes].flatMap(([script, hash = '']) => (script ? { file: join(project, script), hash } : []));
}
