import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { merge } from '../../dsl/data.js';
import { type Diagnostic, isError } from '../../dsl/diagnostic.js';
import type { Plan } from '../../dsl/plan.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { schema2Recipe } from '../../generators/recipe/recipe.js';
import { attempt } from '../../importer/attempt.js';
import type { Import } from '../../importer/import.js';
import type { Imported } from '../../importer/translate/translate.js';
import { differencesOf } from '../../importer/verify/differences.js';
import { loadPlan } from '../generate/load-plan.js';

export interface Verdict {
  readonly allocations: readonly Allocation[];
  /** The benchmarks that generate what their recipes say. */
  readonly verified: readonly Imported[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Type-checks and resolves the modules apart from whatever else `out` holds. Diagnostics point into `out`. */
async function planOf(modules: Import['modules'], out: string): Promise<Plan> {
  const folder = mkdtempSync(join(tmpdir(), 'benchsmith-import-'));
  try {
    for (const [name, text] of modules) writeFileSync(join(folder, name), text);
    const plan = await loadPlan({ recipes: folder, checks: false, cache: false });
    const diagnostics = plan.diagnostics.map(({ place, ...rest }) => ({
      ...rest,
      place: place && { ...place, file: join(out, basename(place.file)) },
    }));
    return { ...plan, diagnostics };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Which load generator a cluster has is not the recipe's say, so compare with the one that can run any workload. */
function withAnyClient(allocation: Allocation): Allocation {
  const stages = allocation.stages.map((stage) =>
    stage.kind === 'fixedSeq' ? { ...stage, client: 'inferencex' } : stage,
  );
  return merge(allocation, { stages, cluster: { paths: { inferencex: '/InferenceX' } } });
}

function findingsOf(imported: Imported, allocation: Allocation | undefined): Diagnostic[] {
  const about = { place: { file: imported.source.file }, allocations: [imported.name] };
  const faults: Diagnostic[] = [];
  const generated = allocation && attempt(faults, () => schema2Recipe(withAnyClient(allocation), 'generated'));
  if (!allocation || !generated) {
    const message = `It is imported, but no recipe can be generated to compare it with. ${faults[0]?.message ?? 'Run check to see why.'}`;
    return [{ ...about, code: 'not-verified', severity: 'warning', message }];
  }
  return differencesOf(imported, allocation, generated).map(({ field, before = 'absent', after = 'absent' }) => ({
    ...about,
    code: 'import-differs',
    severity: 'error',
    message: `${field} is ${before} here, but ${after} in what the import generates. Set it with .srt(), and report this.`,
  }));
}

/** Generates a recipe from each of a plan's allocations, and holds it against the one that was imported. */
export function verdictOn(benchmarks: readonly Imported[], { allocations, diagnostics }: Plan): Verdict {
  const byName = new Map(allocations.map((allocation) => [allocation.name, allocation]));
  const results = benchmarks.map((one) => ({ one, findings: findingsOf(one, byName.get(one.name)) }));
  // Workers that do not fit are the recipe's fault, and for check to refuse. Any other error is the import's.
  const loading = diagnostics
    .filter(isError)
    .map((one): Diagnostic => (one.code === 'gpu-fit' ? { ...one, severity: 'warning' } : one));
  return {
    allocations,
    verified: results.filter(({ findings }) => findings.length === 0).map(({ one }) => one),
    diagnostics: [...loading, ...results.flatMap(({ findings }) => findings)],
  };
}

/** Judges an import by running the very source that it emitted. */
export async function verifyImport({ benchmarks, modules }: Import, out: string): Promise<Verdict> {
  return verdictOn(benchmarks, await planOf(modules, out));
}
