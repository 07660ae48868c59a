import { basename, join } from 'node:path';
import { placeOfSetting } from '../../dsl/builder/spec.js';
import { groupBy, merge } from '../../dsl/data.js';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import type { Plan } from '../../dsl/plan.js';
import { resolveAsWritten } from '../../dsl/resolve/resolve.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { schema2Recipe } from '../../generators/recipe/recipe.js';
import { attempt } from '../../importer/attempt.js';
import type { Import } from '../../importer/import.js';
import type { Imported } from '../../importer/translate/translate.js';
import { differencesOf } from '../../importer/verify/differences.js';
import { noCache } from '../generate/cache.js';
import { loadRecipes } from '../generate/load-recipes.js';
import { recipeFiles } from '../generate/recipe-files.js';
import { typeCheck } from '../generate/type-check.js';
import { replaceFile } from '../replace-files.js';
import { inTemporaryFolder } from '../temporary-folder.js';

export interface Verdict {
  readonly allocations: readonly Allocation[];
  /** The benchmarks that generate what their recipes say, with nothing left out. */
  readonly verified: readonly Imported[];
  readonly diagnostics: readonly Diagnostic[];
}

type Resolved = Pick<Plan, 'allocations' | 'diagnostics'>;

/** Runs modules as they are written: workers that do not fit, like any fault of the recipe, are for check to refuse. */
export async function resolveModules(folder: string): Promise<Resolved> {
  const { entries, failures } = await loadRecipes(folder, recipeFiles(folder), noCache);
  const diagnostics = [...failures.values()];
  const allocations = entries.flatMap(({ benchmark, source }) => {
    const faults: Diagnostic[] = [];
    const resolved = attempt(faults, () => resolveAsWritten(benchmark, source));
    diagnostics.push(...faults.map((fault) => ({ ...fault, place: fault.place ?? placeOfSetting(benchmark.spec) })));
    return resolved ?? [];
  });
  return { allocations, diagnostics };
}

/** Which load generator a cluster has is not the recipe's say, so compare with the one that can run any workload. */
function withAnyClient(allocation: Allocation): Allocation {
  const stages = allocation.stages.map((stage) =>
    stage.kind === 'fixedSeq' ? { ...stage, client: 'inferencex' } : stage,
  );
  // What the recipe's aliases stand for is the site's say too.
  const paths = { ...allocation.cluster.paths, inferencex: '/InferenceX', models: {} };
  return { ...merge(allocation, { stages }), cluster: { ...allocation.cluster, paths, imageAliases: {} } };
}

/** A replay gets fresh servers for each concurrency, where its recipe has one job for all. Evals are no part of it. */
function asOneJob(allocations: readonly Allocation[] = []): Allocation | undefined {
  const stages = allocations.map(({ stages }) => stages[0]!).filter(({ kind }) => kind !== 'eval');
  return allocations[0] && { ...allocations[0], stages: [{ ...stages[0]!, conc: stages.flatMap(({ conc }) => conc) }] };
}

function findingsOf(imported: Imported, allocation: Allocation | undefined): Diagnostic[] {
  const about = { place: { file: imported.source.file }, allocations: [imported.name] };
  const faults: Diagnostic[] = [];
  const generated = allocation && attempt(faults, () => schema2Recipe(withAnyClient(allocation), 'generated'));
  if (!allocation || !generated) {
    const message = `It is imported, but no recipe can be generated to compare it with. ${faults[0]?.message ?? 'Run check to see why.'}`;
    return [{ ...about, code: 'not-verified', severity: 'error', message }];
  }
  return differencesOf(imported, allocation, generated).map(({ field, before = 'absent', after = 'absent' }) => ({
    ...about,
    code: 'import-differs',
    severity: 'error',
    message: `${field} is ${before} here, but ${after} in what the import generates. Set it with .srt(), and report this.`,
  }));
}

/** The warnings that say that a benchmark lacks something that its recipe or its master entry has. */
const losses = ['field-dropped', 'setting-dropped', 'launcher-value'];

/** Holds the servers of a benchmark's eval against the recipe that its entry names for that. */
function twinFindings({ source, name }: Imported, allocations: readonly Allocation[] = []): Diagnostic[] {
  const { entry, twin } = source;
  const allocation = allocations.find(({ stages }) => stages[0]?.kind === 'eval');
  if (!entry?.evalRecipe || !allocation) return [];
  const differences =
    twin &&
    attempt([], () =>
      differencesOf({ source: twin, warnings: [] }, allocation, schema2Recipe(withAnyClient(allocation), 'generated')),
    );
  const fields = differences?.map(({ field }) => field).filter((field) => !/^(benchmark|telemetry)\./.test(field));
  if (fields?.length === 0) return [];
  const cause = fields
    ? `differs from what .eval() starts in ${fields.join(', ')}. Set those with ({ evalOnly }) => ...`
    : 'could not be read. Import it too, to have it compared with what .eval() starts.';
  const message = `${entry.key} runs its eval with ${entry.evalRecipe.path}, which ${cause}`;
  return [{ code: 'eval-differs', severity: 'warning', message, place: entry.place, allocations: [name] }];
}

/** A benchmark that no entry names derives its config key, which may be a live one. */
function borrowedKeys(
  benchmarks: readonly Imported[],
  byName: ReadonlyMap<string, readonly Allocation[]>,
): Diagnostic[] {
  const live = new Set(benchmarks.flatMap(({ source }) => source.entry?.key ?? []));
  const unnamed = benchmarks.flatMap(({ source, name }) => (source.entry ? [] : (byName.get(name)?.[0] ?? [])));
  return [...groupBy(unnamed, ({ labels }) => labels.configKey)]
    .filter(([key]) => live.has(key))
    .map(([key, all]) => ({
      code: 'borrowed-key',
      severity: 'warning',
      message: `Results would be filed under ${key}, which does not name these recipes. Set .labels({ configKey }), or import with --only-named.`,
      allocations: all.map(({ benchmark }) => benchmark),
    }));
}

/** Generates a recipe from each of a plan's allocations, and holds it against the one that was imported. */
export function verdictOn(benchmarks: readonly Imported[], { allocations, diagnostics }: Resolved): Verdict {
  const byName = groupBy(allocations, ({ benchmark }) => benchmark);
  const results = benchmarks.map((one) => {
    const own = byName.get(one.name);
    return { one, findings: [...findingsOf(one, asOneJob(own)), ...twinFindings(one, own)] };
  });
  const isWhole = ({ warnings }: Imported): boolean => !warnings.some(({ code }) => losses.includes(code));
  return {
    allocations,
    verified: results.filter(({ one, findings }) => findings.length === 0 && isWhole(one)).map(({ one }) => one),
    diagnostics: [...diagnostics, ...results.flatMap(({ findings }) => findings), ...borrowedKeys(benchmarks, byName)],
  };
}

/** Judges an import by running the very source that it emitted, apart from whatever else `out` holds. */
export function verifyImport({ benchmarks, modules }: Import, out: string): Promise<Verdict> {
  return inTemporaryFolder(async (folder) => {
    for (const [name, text] of modules) replaceFile(join(folder, name), text);
    const [mistyped, plan] = await Promise.all([typeCheck(recipeFiles(folder), noCache), resolveModules(folder)]);
    const diagnostics = [...[...mistyped.values()].flat(), ...plan.diagnostics].map(({ place, ...rest }) => ({
      ...rest,
      place: place && { ...place, file: join(out, basename(place.file)) },
    }));
    return verdictOn(benchmarks, { ...plan, diagnostics });
  });
}
