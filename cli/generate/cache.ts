import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { sha256 } from '../../dsl/sha256.js';

/** Remembers slow results by everything that they depend on. It is only ever a shortcut, so its failures are misses. */
export interface Cache {
  get(key: readonly string[]): string | undefined;
  set(key: readonly string[], value: string): void;
}

export const noCache: Cache = { get: () => undefined, set: () => undefined };

function entryOf(key: readonly string[]): { file: string; seal: (value: Buffer) => string } {
  const id = sha256(key.map((part) => `${part.length} ${part}`).join(''));
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'benchsmith', 'generate');
  return {
    file: join(folder, id.slice(0, 2), id.slice(2)),
    seal: (value) => createHash('sha256').update(id).update(value).digest('hex'),
  };
}

/** Each entry is sealed with a hash of its key and value, so a damaged or half-written one is never believed. */
export const diskCache: Cache = {
  get(key) {
    const { file, seal } = entryOf(key);
    try {
      const stored = readFileSync(file);
      const value = stored.subarray(64);
      return stored.toString('utf8', 0, 64) === seal(value) ? value.toString() : undefined;
    } catch {
      return undefined;
    }
  },
  set(key, value) {
    const { file, seal } = entryOf(key);
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, seal(Buffer.from(value)) + value);
    } catch {
      // A read-only or full cache only costs time.
    }
  },
};

export const cacheFor = ({ cache }: { readonly cache?: boolean }): Cache => (cache === false ? noCache : diskCache);

/** The result of `work`, which must be JSON data and depend on nothing but the key. */
export function remembered<T>(cache: Cache, key: readonly string[], work: () => T): T {
  if (cache === noCache) return work();
  const stored = cache.get(key);
  if (stored !== undefined) return JSON.parse(stored) as T;
  const result = work();
  cache.set(key, JSON.stringify(result));
  return result;
}
