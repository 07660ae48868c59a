import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { packagePath } from '../../dsl/package-path.js';
import { apiFile } from './api-file.js';
import { type Cache, sha256 } from './cache.js';
import type { FileVerdict } from './type-check-worker.js';

const workerFile = packagePath('dist/cli/generate/type-check-worker.js');

/** Changes whenever anything but the recipes could change a verdict. */
function checkerStamp(): string {
  const folder = dirname(apiFile);
  const typings = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  const { resolve } = createRequire(import.meta.url);
  const files = [
    ...typings.sort().map((file) => join(folder, file)),
    workerFile,
    join(workerFile, '../recipe-project.js'),
    ...['ts-morph', 'zod'].map((name) => resolve(`${name}/package.json`)),
  ];
  return sha256(Buffer.concat(files.map((file) => readFileSync(file))));
}

function hashOf(file: string): string | undefined {
  // The compiler drops a byte-order mark.
  return existsSync(file) ? sha256(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')) : undefined;
}

let worker: Worker | undefined;
let turn: Promise<unknown> = Promise.resolve();

/** The worker stays for later questions, which it answers much sooner, but never keeps the process alive. */
function ask(files: readonly string[]): Promise<FileVerdict[]> {
  const answer = turn.then(async () => {
    worker ??= new Worker(workerFile);
    worker.ref();
    worker.postMessage(files);
    const [verdicts] = (await once(worker, 'message')) as [FileVerdict[]];
    worker.unref();
    return verdicts;
  });
  turn = answer.catch(() => (worker = undefined));
  return answer;
}

/** Readies the checker, so that the first edit is answered as quickly as the later ones. */
export async function warmTypeCheck(file: string): Promise<void> {
  await ask([file]);
}

/** The errors in each file and what it imports. Files that passed before, with the same inputs, are not checked again. */
export async function typeCheck(files: readonly string[], cache: Cache): Promise<Map<string, readonly Diagnostic[]>> {
  const stamp = checkerStamp();
  const keyOf = (file: string): string[] => ['types', stamp, file];
  const changed = files.filter((file) => {
    const inputs = JSON.parse(cache.get(keyOf(file)) ?? 'null') as [string, string][] | null;
    return !inputs?.every(([input, hash]) => hashOf(input) === hash);
  });
  if (changed.length === 0) return new Map();

  const verdicts = await ask(changed);
  for (const { file, diagnostics, inputs } of verdicts) {
    if (diagnostics.length === 0)
      cache.set(keyOf(file), JSON.stringify(inputs.map(([input, text]) => [input, sha256(text)])));
  }
  return new Map(
    verdicts.filter(({ diagnostics }) => diagnostics.length > 0).map(({ file, diagnostics }) => [file, diagnostics]),
  );
}
