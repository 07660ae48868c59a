import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../dsl/sha256.js';
import type { GeneratedFile } from '../../generators/file.js';
import { formatManifest, type Manifest, manifestFile } from './manifest.js';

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

function inspect(file: string): { hash: string; executable: boolean } | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return (
    stats && {
      hash: stats.isFile() ? sha256(readFileSync(file)) : 'not a file',
      executable: (stats.mode & 0o100) !== 0,
    }
  );
}

/** Compares a folder with the files that belong in it. The manifest's own drift comes last. */
export function driftOf(out: string, files: readonly GeneratedFile[], owned: Manifest): Drift[] {
  const hashes = new Map(files.map(({ path, text }) => [path, sha256(text)]));
  const wrote = (path: string, hash: string): boolean => owned.get(path)?.split(' ').includes(hash) ?? false;
  const drift: Drift[] = [];
  for (const wanted of files) {
    const { path } = wanted;
    const found = inspect(join(out, path));
    if (!found) drift.push({ path, kind: 'missing', wanted });
    else if (found.hash === hashes.get(path)) {
      if (wanted.executable && !found.executable) drift.push({ path, kind: 'stale', wanted });
    } else if (wrote(path, found.hash)) drift.push({ path, kind: 'stale', wanted });
    else drift.push({ path, kind: owned.has(path) && found.hash !== 'not a file' ? 'edited' : 'foreign', wanted });
  }
  for (const path of owned.keys()) {
    const found = hashes.has(path) ? undefined : inspect(join(out, path));
    if (found) drift.push({ path, kind: wrote(path, found.hash) ? 'orphan' : 'kept' });
  }
  const manifest = { path: manifestFile, text: formatManifest(hashes) };
  const found = inspect(join(out, manifestFile));
  if (found?.hash !== sha256(manifest.text))
    drift.push({ path: manifestFile, kind: found ? 'stale' : 'missing', wanted: manifest });
  return drift;
}
