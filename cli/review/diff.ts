import { basename, join, resolve } from 'node:path';
import { diffPlans, type PlanDiff } from '../../dsl/diff/diff.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { sha256 } from '../../dsl/sha256.js';
import { planFile } from '../../dsl/stored-plan.js';
import { render } from '../../generators/index.js';
import { forecastOf } from '../../results/cost/forecast.js';
import { manifestFile, parseManifest } from '../generate/manifest.js';
import { estimatesFor } from '../jobs/saving/estimates.js';
import type { ProjectOptions } from '../options.js';
import { currentPlan } from './current-plan.js';
import { diffFormats } from './format-diff.js';
import { committedFile, committedPlan } from './git.js';

export interface DiffOptions extends ProjectOptions {
  readonly base: string;
  readonly format: keyof typeof diffFormats;
}

/** What an upgrade of benchsmith changes: the files that the old plan gives now, against those that it gave then. */
async function changedByUpgrade(plan: readonly Allocation[], { out, base }: DiffOptions): Promise<Partial<PlanDiff>> {
  const file = join(out, manifestFile);
  const bytes = await committedFile(file, base);
  if (!bytes) return { runtime: [], rewritten: [] };
  const manifest = parseManifest(bytes.toString(), `${base}:${file}`);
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
  const before = await committedPlan(out, base);
  const upgrade = await changedByUpgrade(before, options);
  const current = await currentPlan(options);
  const changes = diffPlans(before, current);
  const names = new Set([...changes.added, ...changes.changed]);
  const rerun = current.filter(({ name }) => names.has(name));
  console.log(diffFormats[format]({ ...changes, ...upgrade, estimate: forecastOf(rerun, estimatesFor(rerun, out)) }));
}
