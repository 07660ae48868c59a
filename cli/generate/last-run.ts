/**
 * Answers a `generate` that has nothing to do without loading the compiler or the recipes. That is sound only for recipes
 * whose output follows from their text, so any sign of one reaching further turns it off.
 */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { sha256 } from '../../dsl/sha256.js';
import { diskCache } from './cache.js';
import type { GenerateOptions, Settled } from './generate.js';
import { findShellCheck } from './shellcheck-binary.js';
import { codeStamp } from './stamp.js';

const reachesOut = [
  /(?<![\w$-])(process|require|module|globalThis|global|console|fetch|performance|crypto|navigator|Date|Intl|Function)(?![\w$-])/,
  /\b(constructor|declare|toLocale\w*|localeCompare|__dirname|__filename)\b|(?<!\.)\beval\s*\(|\bimport\s*[(.]/,
  /\bMath\b(?!\.(abs|ceil|floor|log2|max|min|pow|round|sqrt|trunc)\b)/,
];
const imports = /\b(?:from|import)\s*['"]([^'"\n]*)['"]/g;

function isSelfContained(file: string, text: string, folder: string): boolean {
  const isOwn = (source: string): boolean =>
    source === 'benchsmith' || (source.startsWith('.') && resolve(dirname(file), source).startsWith(`${folder}/`));
  return (
    !reachesOut.some((sign) => sign.test(text)) && [...text.matchAll(imports)].every(([, source]) => isOwn(source!))
  );
}

/** A hash of everything in the recipes folder, if that is all that the recipes can depend on. */
function recipesHash(root: string, folder = root): string | undefined {
  const hashes = readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const file = join(folder, entry.name);
    if (entry.isDirectory() && entry.name !== 'node_modules') return recipesHash(root, file);
    if (!entry.isFile() || statSync(file).size > 2 ** 23) return undefined;
    const bytes = readFileSync(file);
    return file.endsWith('.json') || isSelfContained(file, bytes.toString(), root) ? file + sha256(bytes) : undefined;
  });
  return hashes.includes(undefined) ? undefined : sha256(hashes.join('\n'));
}

function keyOf(options: GenerateOptions): string[] | undefined {
  const recipes = resolve(options.recipes);
  if (options.cache === false || !statSync(recipes, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const hash = recipesHash(recipes);
  const tool = hash && findShellCheck();
  return tool ? ['run', hash, codeStamp(), tool.version, process.cwd(), JSON.stringify(options)] : undefined;
}

function isInPlace({ file, hash, executable }: Settled['files'][number]): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return !!stats?.isFile() && (!executable || (stats.mode & 0o100) !== 0) && sha256(readFileSync(file)) === hash;
}

/** Generates, unless these very inputs gave the files that are there now. Returns whether all was well. */
export async function generateIfNeeded(options: GenerateOptions): Promise<boolean> {
  const key = keyOf(options);
  const last = JSON.parse((key && diskCache.get(key)) ?? 'null') as Settled | null;
  if (last?.files.every(isInPlace)) {
    console.error(last.report);
    return true;
  }
  const { generate } = await import('./generate.js');
  return generate(options, (settled) => {
    // A recipe may have been saved meanwhile.
    if (key && recipesHash(resolve(options.recipes)) === key[1]) diskCache.set(key, JSON.stringify(settled));
  });
}
