import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import { resolvePlan } from '../../dsl/plan.js';
import { readImageCatalogues } from '../flags/store.js';
import type { ProjectOptions } from '../options.js';
import { type Cache, diskCache, noCache } from './cache.js';
import { judge, type JudgedPlan } from './judge.js';
import { loadRecipes, type Overlay, type Recipes } from './load-recipes.js';
import { ambientFiles, recipeFiles } from './recipe-files.js';
import { carriageReturnsIn, withSetupHash } from './setup-scripts.js';
import { tuneV8 } from './tune-v8.js';
import { typeCheck } from './type-check.js';

export interface LoadOptions extends Partial<ProjectOptions> {
  readonly recipes: string;
  /** For trial edits, which are not type-checked. */
  readonly overlay?: Overlay;
  /** Each of these three is on unless it is `false`. `checks` covers rendering too. */
  readonly cache?: boolean;
  readonly types?: boolean;
  readonly checks?: boolean;
}

export type LoadedPlan = JudgedPlan & Pick<Recipes, 'entries' | 'checks' | 'workflows' | 'inputs'>;

/** Resolves, checks and renders benchmarks that are already loaded. */
export function planOf(
  { entries, checks }: Pick<Recipes, 'entries' | 'checks'>,
  options: LoadOptions,
  cache: Cache,
): JudgedPlan {
  const { recipes, out = 'generated', srtLayout } = options;
  const resolved = resolvePlan(entries);
  const allocations = resolved.allocations.map((each) =>
    withSetupHash(srtLayout ? { ...each, cluster: { ...each.cluster, srtLayout } } : each, dirname(resolve(out))),
  );
  if (options.checks === false) return { ...resolved, allocations, files: new Map() };
  const diagnostics = [...resolved.diagnostics, ...carriageReturnsIn(allocations, dirname(resolve(out)))];
  const plan = { ...resolved, allocations, diagnostics };
  const own = checks.map(({ check }) => check);
  return judge(plan, own, readImageCatalogues(recipes), basename(resolve(out)), cache);
}

async function load(options: LoadOptions): Promise<LoadedPlan> {
  const cache = options.cache === false ? noCache : diskCache;
  const files = recipeFiles(options.recipes);
  tuneV8(files.length);
  const folder = realpathSync(options.recipes);
  const typeErrors = typeCheck(options.types === false || options.overlay ? [] : files, cache, ambientFiles(folder));
  const { entries, checks, workflows, inputs, failures } = await loadRecipes(folder, files, cache, options.overlay);
  const hopeful = planOf({ entries, checks }, options, cache);

  // What a mistyped recipe does when it runs follows from its type errors, so only those are reported.
  const mistyped = await typeErrors;
  const isWellTyped = ({ file }: { file: string }): boolean => !mistyped.has(file);
  const wellTyped = { entries: entries.filter(isWellTyped), checks: checks.filter(isWellTyped) };
  const plan = mistyped.size === 0 ? hopeful : planOf(wellTyped, options, cache);
  const perFile = files.flatMap((file) => {
    const failure = failures.get(file);
    return failure?.code === 'unreadable-file' ? [failure] : (mistyped.get(file) ?? failure ?? []);
  });
  // A mistake in a shared module is met once for each recipe that imports it.
  const early = groupBy(perFile, (diagnostic) => JSON.stringify(diagnostic));
  return {
    ...plan,
    ...wellTyped,
    workflows,
    inputs,
    diagnostics: [...[...early.values()].map(([first]) => first), ...plan.diagnostics],
  };
}

/** Type-checks, runs, resolves, checks and renders a folder of recipes. What is wrong in them comes back as diagnostics. */
export async function loadPlan(options: LoadOptions): Promise<LoadedPlan> {
  // What a recipe prints must not land in a command's JSON.
  const { log, info, debug, error } = console;
  Object.assign(console, { log: error, info: error, debug: error });
  try {
    return await load(options);
  } finally {
    Object.assign(console, { log, info, debug });
  }
}
