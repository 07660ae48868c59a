import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isError } from '../../dsl/diagnostic.js';
import { Problem } from '../../dsl/problem.js';
import { parse } from '../../dsl/schema/parse.js';
import { name as fileName } from '../../dsl/schema/values.js';
import { type Import, importRecipes, type ImportOptions } from '../../importer/import.js';
import { printDiagnostics } from '../diagnostics.js';
import { countsOf, summaryOf } from './summary.js';
import { verifyImport } from './verify.js';

export interface ImportCommandOptions extends ImportOptions {
  readonly out: string;
  readonly force?: boolean;
}

function refuseToOverwrite(modules: Import['modules'], out: string): void {
  const clashes = [...modules].filter(([name, text]) => {
    const existing = lstatSync(join(out, name), { throwIfNoEntry: false });
    return existing && !(existing.isFile() && readFileSync(join(out, name), 'utf8') === text);
  });
  if (clashes.length === 0) return;
  const names = clashes.map(([name]) => name).join(', ');
  throw new Problem(
    'file-exists',
    `${out} already has ${names}, so nothing was written. Choose another --out, or pass --force to overwrite.`,
  );
}

/** Every module is written in full before any takes its place, so a full disk leaves the folder as it was. */
function write(modules: Import['modules'], out: string): void {
  const partial = (name: string): string => join(out, `.${name}.${process.pid}`);
  mkdirSync(out, { recursive: true });
  try {
    for (const [name, text] of modules) writeFileSync(partial(name), text);
    for (const name of modules.keys()) renameSync(partial(name), join(out, name));
  } finally {
    for (const name of modules.keys()) rmSync(partial(name), { force: true });
  }
}

export async function runImport(paths: readonly string[], options: ImportCommandOptions): Promise<void> {
  const { out, force, cluster } = options;
  parse(fileName.optional(), cluster, '--cluster');
  const imported = await importRecipes(paths, options);
  if (imported.modules.size === 0) {
    printDiagnostics(imported.diagnostics);
    throw new Problem('no-recipes', 'No recipe could be imported, so nothing was written.');
  }
  if (!force) refuseToOverwrite(imported.modules, out);
  const verdict = await verifyImport(imported, out);
  write(imported.modules, out);

  const diagnostics = [...imported.diagnostics, ...verdict.diagnostics];
  printDiagnostics(diagnostics);
  console.log(summaryOf(countsOf(imported), verdict.verified.length, out));
  if (diagnostics.some(isError)) process.exitCode = 1;
}
