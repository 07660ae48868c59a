import { diffPlans } from '../../dsl/diff/diff.js';
import { sha256 } from '../../dsl/sha256.js';
import { runtimeFiles } from '../../generators/runtime.js';
import type { Manifest } from '../generate/manifest.js';
import { currentPlan } from './current-plan.js';
import { diffFormats } from './format-diff.js';
import { committedManifest, committedPlan } from './git.js';

export interface DiffOptions {
  readonly recipes: string;
  readonly out: string;
  readonly base: string;
  readonly format: keyof typeof diffFormats;
}

/** The client and the job library are not in the plan, and change when benchsmith is upgraded. */
function changedRuntime(before: Manifest): string[] {
  const now = new Map(runtimeFiles().map(({ path, text }) => [path, sha256(text)]));
  const paths = new Set([...now.keys(), ...before.keys()].filter((path) => path.startsWith('runtime/')));
  return [...paths].filter((path) => now.get(path) !== before.get(path));
}

export async function diff({ recipes, out, base, format }: DiffOptions): Promise<void> {
  const [before, manifest] = [await committedPlan(out, base), await committedManifest(out, base)];
  const runtime = manifest ? changedRuntime(manifest) : [];
  console.log(diffFormats[format]({ ...diffPlans(before, await currentPlan(recipes)), runtime }));
}
