import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../dsl/sha256.js';
import type { GeneratedFile } from '../../generators/file.js';
import { manifestFile, manifestOf, readManifest, textHash } from './manifest.js';

/** One way in which a folder differs from what generation gives. */
export interface Drift {
  readonly path: string;
  /**
   * `stale`: as last generated, but the recipes have moved on. `edited`: ours, but changed by hand. `foreign`: someone
   * else's file stands where ours should. `orphan`: no longer generated. `kept`: an orphan that was changed by hand.
   */
  readonly kind: 'missing' | 'stale' | 'edited' | 'foreign' | 'orphan' | 'kept';
  /** What belongs there, if anything. */
  readonly wanted?: GeneratedFile;
}

function hashOf(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats && (stats.isFile() ? sha256(readFileSync(file)) : 'not a file');
}

export const hasManifestOf = (out: string, files: readonly GeneratedFile[]): boolean =>
  hashOf(join(out, manifestFile)) === textHash(manifestOf(files));

/** Compares a folder with the files that belong in it. The manifest's own drift comes last. */
export function driftOf(out: string, files: readonly GeneratedFile[]): Drift[] {
  const owned = readManifest(out);
  const wrote = (path: string, hash: string): boolean => owned?.get(path)?.split(' ').includes(hash) ?? false;
  const drift: Drift[] = [];
  for (const wanted of files) {
    const { path } = wanted;
    const found = hashOf(join(out, path));
    if (!found) drift.push({ path, kind: 'missing', wanted });
    else if (found === textHash(wanted)) {
      if (wanted.executable && !(lstatSync(join(out, path)).mode & 0o100)) drift.push({ path, kind: 'stale', wanted });
    } else if (wrote(path, found)) drift.push({ path, kind: 'stale', wanted });
    else drift.push({ path, kind: owned?.has(path) && found !== 'not a file' ? 'edited' : 'foreign', wanted });
  }
  const paths = new Set(files.map(({ path }) => path));
  for (const path of owned?.keys() ?? []) {
    const found = paths.has(path) ? undefined : hashOf(join(out, path));
    if (found) drift.push({ path, kind: wrote(path, found) ? 'orphan' : 'kept' });
  }
  const [wanted, found] = [manifestOf(files), hashOf(join(out, manifestFile))];
  if (found !== textHash(wanted)) drift.push({ path: manifestFile, kind: found ? 'stale' : 'missing', wanted });
  return drift;
}
