import { realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import { checkPlan, type Plan, resolvePlan, withFindings } from '../../dsl/plan.js';
import type { Cluster } from '../../dsl/schema/cluster.js';
import type { Workflows } from '../../dsl/workflows.js';
import type { GeneratedFile } from '../../generators/file.js';
import { clusterConflicts, renderAllocation } from '../../generators/index.js';
import { readImageCatalogues } from '../flags/store.js';
import { diskCache, noCache } from './cache.js';
import { loadRecipes, type Overlay, type Recipes } from './load-recipes.js';
import { recipeFiles } from './recipe-files.js';
import { typeCheck } from './type-check.js';

export interface LoadOptions {
  readonly recipes: string;
  /** The generated folder, whose name recipes mount. Default: `generated`. */
  readonly out?: string;
  readonly srtLayout?: Cluster['srtLayout'];
  /** For trial edits, which are not type-checked. */
  readonly overlay?: Overlay;
  /** Each of these three is on unless it is `false`. `checks` covers rendering too. */
  readonly cache?: boolean;
  readonly types?: boolean;
  readonly checks?: boolean;
}

export interface LoadedPlan extends Plan {
  /** Each allocation's script and recipe, by its name. */
  readonly files: ReadonlyMap<string, readonly GeneratedFile[]>;
  readonly workflows?: Workflows;
}

function planOf(
  entries: Recipes['entries'],
  { recipes, out = 'generated', srtLayout, checks }: LoadOptions,
): LoadedPlan {
  const resolved = resolvePlan(entries);
  const allocations = resolved.allocations.map((each) =>
    srtLayout ? { ...each, cluster: { ...each.cluster, srtLayout } } : each,
  );
  if (checks === false) return { ...resolved, allocations, files: new Map() };

  const checked = checkPlan({ ...resolved, allocations }, readImageCatalogues(recipes));
  const rendered = allocations.map((allocation) => ({
    name: allocation.name,
    ...renderAllocation(allocation, basename(resolve(out))),
  }));
  const findings = [...rendered.flatMap(({ findings }) => findings), ...clusterConflicts(allocations)];
  return { ...withFindings(checked, findings), files: new Map(rendered.map(({ name, files }) => [name, files])) };
}

/** Type-checks, runs, resolves, checks and renders a folder of recipes. What is wrong in them comes back as diagnostics. */
export async function loadPlan(options: LoadOptions): Promise<LoadedPlan> {
  const cache = options.cache === false ? noCache : diskCache;
  const files = recipeFiles(resolve(options.recipes)).map((file) => realpathSync(file));
  const typeErrors = typeCheck(options.types === false || options.overlay ? [] : files, cache);
  const { entries, workflows, diagnostics } = await loadRecipes(
    realpathSync(options.recipes),
    files,
    cache,
    options.overlay,
  );
  const hopeful = planOf(entries, options);

  // What a mistyped recipe does when it runs follows from its type errors, so only those are reported.
  const mistyped = await typeErrors;
  const plan =
    mistyped.size === 0
      ? hopeful
      : planOf(
          entries.filter(({ file }) => !mistyped.has(file)),
          options,
        );
  const thrown = new Map(diagnostics.map(({ file, diagnostic }) => [file, diagnostic]));
  const perFile = files.flatMap((file) => {
    const failure = thrown.get(file);
    return failure?.code === 'unreadable-file' ? [failure] : (mistyped.get(file) ?? failure ?? []);
  });
  // A mistake in a shared module is met once for each recipe that imports it.
  const early = groupBy(perFile, (diagnostic) => JSON.stringify(diagnostic));
  return { ...plan, workflows, diagnostics: [...[...early.values()].map(([first]) => first), ...plan.diagnostics] };
}
