import { basename, resolve } from 'node:path';
import { diffPlans, type PlanDiff } from '../../dsl/diff/diff.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { sha256 } from '../../dsl/sha256.js';
import { planFile } from '../../dsl/stored-plan.js';
import { render } from '../../generators/index.js';
import type { Manifest } from '../generate/manifest.js';
import type { ProjectOptions } from '../options.js';
import { currentPlan } from './current-plan.js';
import { diffFormats } from './format-diff.js';
import { committedManifest, committedPlan } from './git.js';

export interface DiffOptions extends ProjectOptions {
  readonly base: string;
  readonly format: keyof typeof diffFormats;
}

/** What an upgrade of benchsmith changes: the files that the old plan gives now, against those that it gave then. */
function changedByUpgrade(
  plan: readonly Allocation[],
  manifest: Manifest,
  out: string,
): Pick<PlanDiff, 'runtime' | 'rewritten'> {
  const now = new Map(render(plan, basename(resolve(out))).files.map(({ path, text }) => [path, sha256(text)]));
  const paths = [...new Set([...now.keys(), ...manifest.keys()])].filter(
    (path) => now.get(path) !== manifest.get(path),
  );
  return {
    runtime: paths.filter((path) => path.startsWith('runtime/')),
    // Workflows are not made from the plan.
    rewritten: paths.filter((path) => !/^(runtime|\.\.)\//.test(path) && path !== planFile),
  };
}

export async function diff(options: DiffOptions): Promise<void> {
  const { out, base, format } = options;
  const [before, manifest] = [await committedPlan(out, base), await committedManifest(out, base)];
  const upgrade = manifest ? changedByUpgrade(before, manifest, out) : { runtime: [], rewritten: [] };
  console.log(diffFormats[format]({ ...diffPlans(before, await currentPlan(options)), ...upgrade }));
}
