/** Runs recipe files and gathers what they export. */
import { createRequire } from 'node:module';
import { dirname, relative } from 'node:path';
import { inspect } from 'node:util';
import type { Jiti, TransformOptions } from 'jiti';
import { Benchmark } from '../../dsl/builder/benchmark.js';
import { resetCallBudget } from '../../dsl/builder/call-budget.js';
import { placeIn } from '../../dsl/builder/call-site.js';
import { isObject } from '../../dsl/data.js';
import { ProjectCheck } from '../../dsl/define-check.js';
import { type Diagnostic, diagnosticOf } from '../../dsl/diagnostic.js';
import * as benchsmith from '../../dsl/index.js';
import type { Entry } from '../../dsl/plan.js';
import { Problem } from '../../dsl/problem.js';
import { Workflows } from '../../dsl/workflows.js';
import { type Cache, remembered } from './cache.js';
import { reuseCompiledCode } from './compiled-code.js';
import { checkReadable } from './recipe-files.js';
import { createJiti, type Inputs, scopeFor, scopeModule, watched } from './recipe-inputs.js';
import { catchingStrays } from './stray-failures.js';

/** Source text to load in place of what is on disk, by real path. */
export type Overlay = ReadonlyMap<string, string>;

export interface Recipes {
  readonly entries: readonly (Entry & { readonly file: string })[];
  readonly checks: readonly { readonly check: ProjectCheck; readonly file: string }[];
  readonly workflows?: Workflows;
  /** It goes on growing while settings' functions and checks run. */
  readonly inputs: Inputs;
  /** Why each file that did not load failed to. */
  readonly failures: ReadonlyMap<string, Diagnostic>;
}

/** Gives recipes this very copy of benchsmith, wherever they are, and runs each module once for each load. */
function createLoader(cache: Cache, overlay: Overlay, inputs: Inputs): { jiti: Jiti; forget: () => void } {
  const require = createRequire(import.meta.url);
  const { version } = require('jiti/package.json') as { version: string };
  const compiler = createJiti(import.meta.url, { fsCache: false });
  const compile = (options: TransformOptions): string => {
    const keepCompiledCode = reuseCompiledCode(cache);
    try {
      return compiler.transform(options);
    } finally {
      keepCompiledCode();
    }
  };
  const jiti = createJiti(import.meta.url, {
    fsCache: false,
    interopDefault: false,
    virtualModules: { benchsmith, [scopeModule]: scopeFor.bind(undefined, inputs, new Map()) },
    transform(given) {
      const options = { ...given, source: overlay.get(given.filename ?? '') ?? given.source };
      const code = remembered(cache, ['compiled', version, JSON.stringify(options)], () => compile(options));
      // Only `require` loads a module in any other way, and its use has been noted.
      return { code: given.async ? watched(code) : code };
    },
  });
  const before = new Set(Object.keys(require.cache));
  const forget = (): void => {
    for (const file of Object.keys(require.cache))
      if (!before.has(file) && !file.includes('node_modules')) delete require.cache[file];
  };
  return { jiti, forget };
}

type Exported = Benchmark | ProjectCheck | Workflows;

/** Benchmarks may be exported alone, or nested in collections, plain objects and promises. */
async function gather(exported: unknown, seen = new Set<unknown>()): Promise<Exported[]> {
  const value: unknown = await exported;
  if ([Benchmark, ProjectCheck, Workflows].some((kind) => value instanceof kind)) return [value as Exported];
  const isCollection = value instanceof Map || value instanceof Set || Array.isArray(value);
  if (seen.has(value) || !(isCollection || isObject(value))) return [];
  seen.add(value);
  const items: unknown[] = isCollection ? [...value.values()] : Object.values(value);
  const nested = items.filter((item) => typeof item === 'object').map((item) => gather(item, seen));
  return (await Promise.all(nested)).flat();
}

function failureOf(error: unknown, file: string): Diagnostic {
  const place = (error instanceof Error ? placeIn(error.stack) : undefined) ?? { file };
  if (error instanceof Problem) return diagnosticOf(error, place);
  const [cause] = (error instanceof Error ? String(error) : inspect(error)).split('\n');
  return diagnosticOf(new Problem('recipe-threw', `Loading this recipe threw ${cause}. Mend the code there.`), place);
}

export async function loadRecipes(
  folder: string,
  files: readonly string[],
  cache: Cache,
  overlay: Overlay = new Map(),
): Promise<Recipes> {
  const inputs: Inputs = { imports: [], isComplete: true };
  const { jiti, forget } = createLoader(cache, overlay, inputs);
  const entries: Recipes['entries'][number][] = [];
  const checks: Recipes['checks'][number][] = [];
  const seen = new Set<Exported>();
  const failures = new Map<string, Diagnostic>();
  resetCallBudget();
  let workflows: Workflows | undefined;

  for (const file of files) {
    try {
      checkReadable(file);
      const exported = await catchingStrays(file, async () => gather({ ...(await jiti.import<object>(file)) }));
      if (exported.length === 0) {
        throw new Problem(
          'no-benchmarks',
          'This recipe exports no benchmark. Export one, or start its name with _ if it is only imported.',
          { file },
        );
      }
      for (const value of exported) {
        if (seen.has(value)) continue;
        seen.add(value);
        if (value instanceof Benchmark)
          entries.push({ benchmark: value, file, source: relative(dirname(folder), file) });
        else if (value instanceof ProjectCheck) checks.push({ check: value, file });
        else if ((workflows ??= value) !== value)
          throw new Problem('duplicate-workflows', 'Another recipe exports githubWorkflows() too. Keep one.', { file });
      }
    } catch (error) {
      failures.set(file, failureOf(error, file));
    }
  }
  forget();
  return { entries, checks, workflows, inputs, failures };
}
