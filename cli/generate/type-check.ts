import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { packagePath } from '../../dsl/package-path.js';
import { sha256 } from '../../dsl/sha256.js';
import { apiFile } from './api-file.js';
import { type Cache, noCache } from './cache.js';
import { ambientFiles, manyFiles, recipeFiles } from './recipe-files.js';
import { codeStamp, stampOf } from './stamp.js';
import { tuneV8 } from './tune-v8.js';
import type { FileVerdict, Question } from './type-verdicts.js';

const workerFile = packagePath('dist/js/type-check-worker.js');

/** With `codeStamp`, it changes whenever anything but the recipes could change a verdict. */
const typingsStamp = stampOf([dirname(apiFile)], ['zod', '@types/node']);

function hashOf(file: string): string | undefined {
  // The compiler drops a byte-order mark.
  return existsSync(file) ? sha256(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : undefined;
}

let worker: Worker | undefined;
let turn: Promise<unknown> = Promise.resolve();

/** The worker stays for later questions, which it answers much sooner, but never keeps the process alive. */
export function askChecker(
  files: readonly string[],
  cache: Cache,
  ambient: readonly string[] = [],
): Promise<FileVerdict[]> {
  const answer = turn.then(async () => {
    worker ??= new Worker(workerFile, { workerData: { cache: cache !== noCache } });
    worker.ref();
    worker.postMessage({ files, ambient } satisfies Question);
    const [verdicts] = (await once(worker, 'message')) as [FileVerdict[]];
    // A large check leaves so much garbage that the worker is not worth keeping.
    if (files.length > manyFiles) worker = await worker.terminate().then(() => undefined);
    worker?.unref();
    return verdicts;
  });
  turn = answer.catch(() => (worker = undefined));
  return answer;
}

export type TypeErrors = ReadonlyMap<string, readonly Diagnostic[]>;

/** The errors in each file and what it imports. Files that passed before, with the same inputs, are not checked again. */
export async function typeCheck(
  files: readonly string[],
  cache: Cache,
  ambient: readonly string[] = [],
): Promise<TypeErrors> {
  const seenByAll = JSON.stringify(ambient.map((file) => [file, hashOf(file)]));
  const keyOf = (file: string): string[] => ['types', codeStamp(), typingsStamp(), seenByAll, file];
  const changed = files.filter((file) => {
    const inputs = JSON.parse(cache.get(keyOf(file)) ?? 'null') as [string, string][] | null;
    return !inputs?.every(([input, hash]) => hashOf(input) === hash);
  });
  if (changed.length === 0) return new Map();

  const verdicts = await askChecker(changed, cache, ambient);
  for (const { file, diagnostics, inputs } of verdicts) {
    if (diagnostics.length === 0)
      cache.set(keyOf(file), JSON.stringify(inputs.map(([input, text]) => [input, sha256(text)])));
  }
  return new Map(
    verdicts.filter(({ diagnostics }) => diagnostics.length > 0).map(({ file, diagnostics }) => [file, diagnostics]),
  );
}

/** Checks a folder of recipes. The answer may be awaited much later. */
export function startTypeCheck(recipes: string, cache: Cache): Promise<TypeErrors> {
  const files = recipeFiles(recipes);
  // V8 accepts kept bytecode only under the flags that it was made with.
  tuneV8(files.length);
  const errors = typeCheck(files, cache, ambientFiles(recipes));
  // Until then, its failure must not be taken for a recipe's.
  errors.catch(() => undefined);
  return errors;
}
