/** Keeps V8's bytecode of TypeScript and Babel, which take longer to compile than to go through one recipe. */
import { readFileSync, statSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { dirname } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { sha256 } from '../../dsl/sha256.js';
import { type Cache, noCache } from './cache.js';

const worthKeeping = 500_000;

/**
 * Applies to the large CommonJS files that are loaded until the returned function is called. Call that once they have
 * done some work, since V8 compiles a function only when it first runs.
 */
export function reuseCompiledCode(cache: Cache): () => void {
  if (cache === noCache) return () => undefined;
  const { extensions } = createRequire(import.meta.url);
  const load = extensions['.js'];
  const fresh: { key: string[]; script: Script }[] = [];
  extensions['.js'] = (module, filename): unknown => {
    if (statSync(filename).size < worthKeeping) return load(module, filename);
    const source = readFileSync(filename);
    const key = ['bytecode', process.version, String(cachedDataVersionTag()), sha256(source)];
    const known = cache.get(key);
    const cachedData = known ? Buffer.from(known, 'base64') : undefined;
    const script = new Script(Module.wrap(source.toString()), { filename, cachedData });
    if (!known || script.cachedDataRejected) fresh.push({ key, script });
    const run = script.runInThisContext() as (...args: unknown[]) => unknown;
    return run.call(module.exports, module.exports, createRequire(filename), module, filename, dirname(filename));
  };
  return () => {
    extensions['.js'] = load;
    for (const { key, script } of fresh.splice(0)) cache.set(key, script.createCachedData().toString('base64'));
  };
}
