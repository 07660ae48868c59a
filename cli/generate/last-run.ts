/** Answers a `generate` that has nothing to do without loading the compiler or the recipes. */
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { sha256 } from '../../dsl/sha256.js';
import { diskCache } from './cache.js';
import type { GenerateOptions, Settled } from './generate.js';
import { catalogueFiles, recipeFiles } from './recipe-files.js';
import { fileState, importState } from './recipe-inputs.js';
import { findShellCheck } from './shellcheck-binary.js';
import { codeStamp } from './stamp.js';
import { startTypeCheck } from './type-check.js';

/** The files that are read for where they lie, without being imported. */
const folderState = (recipes: string): string =>
  [...recipeFiles(recipes), ...catalogueFiles(recipes)].map(fileState).join('\n') + realpathSync(recipes);

function isInPlace({ file, hash, executable }: Settled['files'][number]): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return !!stats?.isFile() && (!executable || (stats.mode & 0o100) !== 0) && sha256(readFileSync(file)) === hash;
}

const importsHold = ({ inputs }: Settled): boolean =>
  inputs.isComplete && inputs.imports.every(([from, specifier, state]) => importState(from, specifier) === state);

/** Generates, unless these very inputs gave the files that are there now. Returns whether all was well. */
export async function generateIfNeeded(options: GenerateOptions): Promise<boolean> {
  if (options.check || options.cache === false) return (await import('./generate.js')).generate(options);
  const folder = folderState(options.recipes);
  // Types may come from files that are never run. After an edit, the compiler starts while the rest is still loading.
  const typeErrors = startTypeCheck(options.recipes, diskCache);
  // Any string can be sorted, and any number printed, by locale.
  const { locale } = new Intl.Collator().resolvedOptions();
  const setting = [process.version, locale, findShellCheck()?.version, process.cwd(), options];
  const key = ['last run', codeStamp(), JSON.stringify(setting), folder];
  const last = JSON.parse(diskCache.get(key) ?? 'null') as Settled | null;
  if (last?.files.every(isInPlace) && importsHold(last) && (await typeErrors).size === 0) {
    console.error(last.report);
    return true;
  }
  return (await import('./generate.js')).generate({ ...options, typeErrors }, (settled) => {
    // A recipe may have been saved meanwhile.
    if (importsHold(settled) && folderState(options.recipes) === folder) diskCache.set(key, JSON.stringify(settled));
  });
}
