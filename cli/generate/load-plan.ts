import { realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { groupBy } from '../../dsl/data.js';
import { resolvePlan } from '../../dsl/plan.js';
import type { GeneratedFile } from '../../generators/file.js';
import { readImageCatalogues } from '../flags/store.js';
import type { ProjectOptions } from '../options.js';
import { type Cache, cacheFor } from './cache.js';
import { judge, type JudgedPlan, type Judging } from './judge.js';
import { loadRecipes, type Overlay, type Recipes } from './load-recipes.js';
import { recipeFiles } from './recipe-files.js';
import { resolverWith } from './resolve-cached.js';
import { carriageReturnsIn, withSetupHash } from './setup-scripts.js';
import { tuneV8 } from './tune-v8.js';
import { startTypeCheck, type TypeErrors } from './type-check.js';

export interface LoadOptions extends Partial<ProjectOptions> {
  readonly recipes: string;
  /** For trial edits, which are not type-checked. */
  readonly overlay?: Overlay;
  /** Each of these three is on unless it is `false`. `checks` covers rendering too. */
  readonly cache?: boolean;
  readonly types?: boolean;
  readonly checks?: boolean;
  /** The type check, if it has been started already. */
  readonly typeErrors?: Promise<TypeErrors>;
}

export type LoadedPlan = JudgedPlan & Pick<Recipes, 'entries' | 'checks' | 'workflows' | 'inputs'>;

type Loaded = Pick<Recipes, 'entries' | 'checks'>;

function* planning({ entries, checks }: Loaded, options: LoadOptions, cache: Cache): Judging {
  const { recipes, out = 'generated', srtLayout } = options;
  const resolved = resolvePlan(entries, resolverWith(cache));
  const allocations = resolved.allocations.map((each) =>
    withSetupHash(srtLayout ? { ...each, cluster: { ...each.cluster, srtLayout } } : each, dirname(resolve(out))),
  );
  if (options.checks === false) return { ...resolved, allocations, files: new Map() };
  const diagnostics = [...resolved.diagnostics, ...carriageReturnsIn(allocations, dirname(resolve(out)))];
  const plan = { ...resolved, allocations, diagnostics };
  const own = checks.map(({ check }) => check);
  return yield* judge(plan, own, readImageCatalogues(recipes), basename(resolve(out)), cache);
}

/** Resolves, checks and renders benchmarks that are already loaded. */
export function planOf(loaded: Loaded, options: LoadOptions, cache: Cache): JudgedPlan {
  const steps = planning(loaded, options, cache);
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

type OnRendered = (files: readonly GeneratedFile[]) => void;

/** Pauses after each allocation, so that work on its files can go on meanwhile. */
async function inTurns(steps: Judging, onRendered?: OnRendered): Promise<JudgedPlan> {
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
    onRendered?.(value);
    await setImmediate();
  }
}

async function load(options: LoadOptions, onRendered?: OnRendered): Promise<LoadedPlan> {
  const cache = cacheFor(options);
  const files = recipeFiles(options.recipes);
  tuneV8(files.length);
  const folder = realpathSync(options.recipes);
  const typeErrors =
    options.types === false || options.overlay ? undefined : (options.typeErrors ?? startTypeCheck(folder, cache));
  const { entries, checks, workflows, inputs, failures } = await loadRecipes(folder, files, cache, options.overlay);
  const hopeful = await inTurns(planning({ entries, checks }, options, cache), onRendered);

  // What a mistyped recipe does when it runs follows from its type errors, so only those are reported.
  const mistyped: TypeErrors = (await typeErrors) ?? new Map();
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
export async function loadPlan(options: LoadOptions, onRendered?: OnRendered): Promise<LoadedPlan> {
  // What a recipe prints must not land in a command's JSON.
  const { log, info, debug, error } = console;
  Object.assign(console, { log: error, info: error, debug: error });
  try {
    return await load(options, onRendered);
  } finally {
    Object.assign(console, { log, info, debug });
  }
}
