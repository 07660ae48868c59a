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
  /** The benchmarks that generate what their recipes say. */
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

/** Generates a recipe from each of a plan's allocations, and holds it against the one that was imported. */
export function verdictOn(benchmarks: readonly Imported[], { allocations, diagnostics }: Resolved): Verdict {
  const byName = groupBy(allocations, ({ benchmark }) => benchmark);
  const results = benchmarks.map((one) => ({ one, findings: findingsOf(one, asOneJob(byName.get(one.name))) }));
  return {
    allocations,
    verified: results.filter(({ findings }) => findings.length === 0).map(({ one }) => one),
    diagnostics: [...diagnostics, ...results.flatMap(({ findings }) => findings)],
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
