import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isError } from '../../dsl/diagnostic.js';
import { Problem } from '../../dsl/problem.js';
import { parse } from '../../dsl/schema/parse.js';
import { name as fileName } from '../../dsl/schema/values.js';
import { imagesFile } from '../../importer/emit/images.js';
import { type Import, importRecipes, type ImportOptions } from '../../importer/import.js';
import { siteFile } from '../../importer/site/site-file.js';
import { gravest, offerExplanation, printDiagnostics } from '../diagnostics.js';
import { replaceFiles } from '../replace-files.js';
import { siteAdditions } from './site-additions.js';
import { summaryOf } from './summary.js';
import { verifyImport } from './verify.js';

export interface ImportCommandOptions extends ImportOptions {
  readonly out: string;
  readonly force?: boolean;
}

function refuseToOverwrite(modules: Import['modules'], out: string): void {
  const clashes = [...modules].filter(([name, text]) => {
    // It is added to, and loses nothing.
    if (name === imagesFile) return false;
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

export async function runImport(paths: readonly string[], options: ImportCommandOptions): Promise<void> {
  const { out, force, cluster } = options;
  if (options.onlyNamed && !options.master)
    throw new Problem('invalid-value', '--only-named goes by a master config. Give one with --master.');
  parse(fileName.optional(), cluster, '--cluster');
  const images = existsSync(join(out, imagesFile)) ? readFileSync(join(out, imagesFile), 'utf8') : undefined;
  const imported = await importRecipes(paths, { ...options, images });
  if (imported.modules.size === 0) {
    printDiagnostics(imported.diagnostics);
    throw new Problem('no-recipes', 'No recipe could be imported, so nothing was written.');
  }
  const hasSite = lstatSync(join(out, siteFile), { throwIfNoEntry: false }) !== undefined;
  const written = new Map([...imported.modules].filter(([name]) => name !== siteFile || !hasSite));
  if (!force) refuseToOverwrite(written, out);
  const verdict = await verifyImport(imported, out);
  replaceFiles([...written].map(([name, text]) => [join(out, name), text]));

  const diagnostics = [...imported.diagnostics, ...verdict.diagnostics];
  if (hasSite) diagnostics.push(...(await siteAdditions(imported.sites, out)));
  printDiagnostics(diagnostics);
  offerExplanation(gravest(diagnostics));
  console.log(summaryOf(imported, verdict.verified.length, out));
  if (diagnostics.some(isError)) process.exitCode = 1;
}
