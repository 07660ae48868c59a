import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { displayPath, Problem } from '../../dsl/problem.js';

/** Past this many recipe files, memory matters more than a little time. */
export const manyFiles = 100;
const maxBytes = 8 * 2 ** 20;

function walk(folder: string, skipped: RegExp): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !skipped.test(name))
    .flatMap((entry) => (entry.isDirectory() ? walk(join(folder, entry.name), skipped) : [join(folder, entry.name)]));
}

/** The real paths of a folder's recipes, in a fixed order. A file or folder whose name starts with `_` is only for importing. */
export function recipeFiles(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Problem(
      'no-recipes',
      `There is no folder ${displayPath(folder)}. Name one with --recipes, or start with \`benchsmith init\`.`,
    );
  }
  const files = walk(realpathSync(folder), /^[._]|^node_modules$/)
    .filter((file) => /(?<!\.d|\.test)\.m?ts$/.test(file))
    .sort();
  if (files.length === 0) {
    throw new Problem(
      'no-recipes',
      `${displayPath(folder)} holds no .ts file. Write a recipe there, or name another folder with --recipes.`,
    );
  }
  return files.map((file) => realpathSync(file));
}

/** The files whose declarations every recipe sees without importing them. */
export function ambientFiles(folder: string): string[] {
  return walk(realpathSync(folder), /^\.|^node_modules$/).filter(
    (file) =>
      /\.d\.m?ts$/.test(file) ||
      (/\.m?ts$/.test(file) && /\bdeclare\s+(global|module)\b/.test(readFileSync(file, 'utf8'))),
  );
}

export const catalogueFile = (recipes: string, name: string): string => join(recipes, 'flags', `${name}.flags.json`);

/** The catalogues that the `flags` command has saved in a recipes folder. */
export function catalogueFiles(recipes: string): string[] {
  const folder = join(recipes, 'flags');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.flags.json')) : [];
  return names.sort().map((name) => join(folder, name));
}

/** Refuses a file that could only be misread. */
export function checkReadable(file: string): void {
  if (statSync(file).size > maxBytes)
    throw new Problem('too-large', 'A recipe may be at most 8 MiB. Split it.', { file });
  if (!isUtf8(readFileSync(file)))
    throw new Problem('unreadable-file', 'This file is not UTF-8 text. Save it as UTF-8.', { file });
}
