import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import type { Diagnostic } from '../../dsl/diagnostic.js';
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

/** Bash takes a carriage return for part of a word, so `set -e` itself fails and the script goes on. */
export function carriageReturnsIn(allocations: readonly Allocation[], project: string): Diagnostic[] {
  const hashed = allocations.filter(({ deployment }) => deployment.setupSha256 && projectScript(deployment));
  return [...groupBy(hashed, ({ deployment }) => projectScript(deployment) ?? '')].flatMap(([script, users]) => {
    const file = join(project, script);
    const lines = readFileSync(file, 'utf8').split('\n');
    const line = lines.findIndex((text) => text.includes('\r')) + 1;
    if (line === 0) return [];
    const message =
      `Line ${line} of ${script} holds a carriage return, which bash would misread. Save it with LF line ends, ` +
      `and add \`${script.slice(1)} text eol=lf\` to .gitattributes so that git keeps them.`;
    const names = users.map(({ name }) => name);
    return { code: 'script-line-ends', severity: 'error', message, place: { file, line }, allocations: names };
  });
}

/** The scripts that a plan depends on, as it found them. A missing one has an empty hash, which no file matches. */
export function setupScriptsOf(allocations: readonly Allocation[], project: string): { file: string; hash: string }[] {
  const hashes = new Map(allocations.map(({ deployment }) => [projectScript(deployment), deployment.setupSha256]));
  return [...hashes].flatMap(([script, hash = '']) => (script ? { file: join(project, script), hash } : []));
}
