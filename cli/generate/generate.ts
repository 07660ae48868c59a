import { basename, dirname, join, resolve } from 'node:path';
import { type Diagnostic, diagnosticOf, isError } from '../../dsl/diagnostic.js';
import { soundAllocations } from '../../dsl/plan.js';
import { displayPath, Problem } from '../../dsl/problem.js';
import type { GeneratedFile } from '../../generators/file.js';
import { sharedFiles } from '../../generators/index.js';
import { workflowFiles } from '../../generators/workflows/index.js';
import { describeCauses } from '../causes.js';
import { gravest, offerExplanation, printDiagnostics } from '../diagnostics.js';
import type { ProjectOptions } from '../options.js';
import { plural } from '../table.js';
import { cacheFor } from './cache.js';
import { type Drift, driftOf } from './drift.js';
import { headStart } from './head-start.js';
import { type LoadedPlan, type LoadOptions, loadPlan } from './load-plan.js';
import { manifestFile, manifestOf, textHash } from './manifest.js';
import { setupScriptsOf } from './setup-scripts.js';
import { shellcheck } from './shellcheck.js';
import { findShellCheck, installShellCheck, type ShellCheck } from './shellcheck-binary.js';

export interface GenerateOptions extends ProjectOptions, Pick<LoadOptions, 'cache' | 'typeErrors'> {
  readonly check?: boolean;
  readonly keepGoing?: boolean;
  readonly verbose?: boolean;
}

const driftWords: Record<Drift['kind'], string> = {
  missing: 'is missing',
  stale: 'is out of date',
  edited: 'was edited by hand',
  foreign: 'was not written by benchsmith',
  orphan: 'is no longer generated',
  kept: 'is no longer generated, and was edited by hand',
};

/** Every file that belongs in `out` but the manifest, for the benchmarks that have no error. */
export function filesOf(plan: LoadedPlan, options: ProjectOptions): GeneratedFile[] {
  const [recipes, out] = [resolve(options.recipes), resolve(options.out)];
  const sound = soundAllocations(plan);
  // Workflows belong to the project, so output sent anywhere else leaves them alone.
  const workflows =
    plan.workflows && dirname(out) === dirname(recipes)
      ? workflowFiles(plan.workflows.settings, { recipes: basename(recipes), out: basename(out) })
      : [];
  return [
    ...sound.flatMap(({ name }) => plan.files.get(name) ?? []),
    ...sharedFiles(sound),
    ...workflows.map((file) => ({ ...file, path: `../${file.path}` })),
  ];
}

/** One line for each file in `out` that is not as generation would leave it. */
export function describeDrift(out: string, drift: readonly Drift[]): string[] {
  return drift.map(({ path, kind }) => `${displayPath(join(out, path))} ${driftWords[kind]}`);
}

async function lintScripts(
  tool: ShellCheck | undefined,
  files: readonly GeneratedFile[],
  options: GenerateOptions,
): Promise<Diagnostic[]> {
  if (!tool) {
    const message = `SHELLCHECK WAS NOT FOUND, SO NO SCRIPT WAS CHECKED. ${installShellCheck}`;
    return [{ code: 'no-shellcheck', severity: options.check ? 'error' : 'warning', message, allocations: [] }];
  }
  const findings = await shellcheck(tool, files, cacheFor(options));
  return findings.map(({ file, line, code, message }) => {
    const lines = files.find(({ path }) => path === file)?.text.split('\n') ?? [];
    const quoted = lines[line - 1]?.trim();
    const place = { file: join(options.out, file), line };
    return diagnosticOf(new Problem('shellcheck', `SC${code}: ${message}\n  ${quoted}`, place));
  });
}

/** What a successful run read, and what another would say on finding nothing changed. */
export interface Settled extends Pick<LoadedPlan, 'inputs'> {
  /** The output and the setup scripts. */
  readonly files: readonly { readonly file: string; readonly hash: string; readonly executable?: boolean }[];
  readonly report: string;
}

/** Notes are for `check`, but for those that say why a file is not written. */
export function isWorthSaying({ severity, waived, code }: Diagnostic): boolean {
  return !waived && (severity !== 'note' || code === 'no-sbatch' || code === 'no-recipe');
}

/** A sentence for the last line, since the notes above it may have scrolled away. */
function missingScripts(plan: LoadedPlan): string {
  const { length } = soundAllocations(plan).filter(
    ({ name }) => !plan.files.get(name)?.some(({ path }) => path.endsWith('.sbatch')),
  );
  return length > 0 ? ` ${length} ${length === 1 ? 'has' : 'have'} no sbatch script: see [no-sbatch] above.` : '';
}

/** Type-checks, checks, renders, ShellChecks and writes, reporting on stderr. Returns whether all was well. */
export async function generate(options: GenerateOptions, onSettled?: (settled: Settled) => void): Promise<boolean> {
  const out = resolve(options.out);
  const tool = findShellCheck();
  const early = tool && headStart(tool, cacheFor(options));
  const plan = await loadPlan(options, early?.add).finally(early?.end);
  const said = plan.diagnostics.filter(isWorthSaying);
  const shown = describeCauses(said, options.verbose);
  for (const line of shown) console.error(line);
  offerExplanation(gravest(said));
  const errors = plan.diagnostics.filter(isError).length;
  const stop = (count: number): false => {
    console.error(`${plural(count, 'error')}. ${displayPath(out)} is unchanged.`);
    return false;
  };
  if (errors > 0 && !options.keepGoing) return stop(errors);

  const files = filesOf(plan, options);
  const lint = await lintScripts(
    tool,
    files.filter((file) => !early?.passed.has(file)),
    options,
  );
  printDiagnostics(lint);
  const allocations = plural(soundAllocations(plan).length, 'allocation');
  const missing = missingScripts(plan);
  const summary = (written: number, removed: number): string =>
    `${displayPath(out)}: ${allocations}, ${plural(written, 'file')} written, ${removed} removed.${missing}`;
  const isClean = errors === 0 && lint.length === 0;

  if (options.check) {
    const drift = describeDrift(out, driftOf(out, files));
    if (drift.length > 0) console.error(`${drift.join('\n')}\nRun \`npm run generate\` and commit the result.`);
    else console.error(`${displayPath(out)} is up to date: ${allocations}.${missing}`);
    return isClean && drift.length === 0;
  }
  if (lint.some(isError)) return stop(errors + lint.length);

  const { writeOutput } = await import('./write-output.js');
  const { drift, notices } = await writeOutput(out, files);
  for (const notice of notices) console.error(notice);
  const written = drift.filter(({ wanted }) => wanted).length;
  const removed = drift.filter(({ kind }) => kind === 'orphan').length;
  const skipped = errors > 0 ? ` The benchmarks with the ${plural(errors, 'error')} above were left out.` : '';
  console.error(summary(written, removed) + skipped);
  if (isClean && onSettled) {
    const own = files.map((each) => ({
      file: join(out, each.path),
      hash: textHash(each),
      executable: each.executable,
    }));
    const manifest = { file: join(out, manifestFile), hash: textHash(manifestOf(files)) };
    const report = [...shown, summary(0, 0)].join('\n');
    onSettled({
      inputs: plan.inputs,
      files: [...own, manifest, ...setupScriptsOf(plan.allocations, dirname(out))],
      report,
    });
  }
  return errors === 0;
}
