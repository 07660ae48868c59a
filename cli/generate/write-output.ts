/** Brings the generated folder up to date, or leaves it as it was. */
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { displayPath, Problem } from '../../dsl/problem.js';
import { sha256 } from '../../dsl/sha256.js';
import type { GeneratedFile } from '../../generators/file.js';
import { type Drift, driftOf, hasManifestOf } from './drift.js';
import { formatManifest, type Manifest, manifestFile, readManifest, textHash } from './manifest.js';

/** Where a hand edit is kept when its file is regenerated. The hash keeps one from replacing another. */
function backupPath(file: string): string {
  return `${file}.edited-${sha256(fs.readFileSync(file)).slice(0, 8)}`;
}

/** Claims each new text before it appears, so that a run killed midway leaves nothing that the next would not own. */
function claim(owned: Manifest, changes: readonly Drift[]): Drift {
  const claimed = new Map(owned);
  for (const { path, wanted } of changes) {
    if (wanted && path !== manifestFile) claimed.set(path, `${owned.get(path) ?? ''} ${textHash(wanted)}`.trim());
  }
  return { path: manifestFile, kind: 'stale', wanted: { path: manifestFile, text: formatManifest(claimed) } };
}

function removeEmptyFolders(folder: string, out: string): void {
  for (; folder.startsWith(`${out}/`) && fs.readdirSync(folder).length === 0; folder = dirname(folder))
    fs.rmdirSync(folder);
}

/** Writes everything to a staging folder first, where a full disk does no harm, and then only renames. */
function apply(out: string, changes: readonly Drift[]): void {
  const staging = join(out, '.staging');
  fs.rmSync(staging, { recursive: true, force: true });
  fs.mkdirSync(staging);
  const undo: (() => void)[] = [];
  try {
    const staged = changes.map(({ path, wanted }, index) => {
      const [target, next, previous] = [join(out, path), join(staging, `new-${index}`), join(staging, `old-${index}`)];
      if (wanted) fs.writeFileSync(next, wanted.text, { mode: wanted.executable ? 0o777 : 0o666 });
      const existed = fs.existsSync(target);
      if (existed) fs.copyFileSync(target, previous);
      return { target, next: wanted && next, previous: existed ? previous : undefined };
    });
    for (const { target, next, previous } of staged) {
      const created = fs.mkdirSync(dirname(target), { recursive: true });
      if (created) undo.push(() => fs.rmSync(created, { recursive: true }));
      if (next) fs.renameSync(next, target);
      else fs.rmSync(target);
      undo.push(() => (previous ? fs.renameSync(previous, target) : fs.rmSync(target, { force: true })));
    }
  } catch (error) {
    for (const step of undo.reverse()) step();
    throw error;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
  const emptied = new Set(changes.filter(({ wanted }) => !wanted).map(({ path }) => dirname(join(out, path))));
  for (const folder of emptied) if (fs.existsSync(folder)) removeEmptyFolders(folder, out);
}

async function withLock<T>(out: string, work: () => T): Promise<T> {
  // The lock of a killed run goes stale, and is taken over while this one waits.
  const options = {
    lockfilePath: join(out, '.lock'),
    stale: 10_000,
    retries: { retries: 60, factor: 1, minTimeout: 250 },
  };
  fs.accessSync(out, fs.constants.W_OK);
  const release = await lock(out, options).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ELOCKED') throw error;
    throw new Problem('locked', `Another generate is writing ${displayPath(out)}. Wait for it to end, and try again.`);
  });
  try {
    return work();
  } finally {
    await release();
  }
}

/** Returns what differed, and what the user should hear about it. `out` is absolute. */
export async function writeOutput(
  out: string,
  files: readonly GeneratedFile[],
): Promise<{ drift: Drift[]; notices: string[] }> {
  // A manifest that differs spares reading every file twice.
  if (hasManifestOf(out, files) && driftOf(out, files).length === 0) return { drift: [], notices: [] };
  fs.mkdirSync(out, { recursive: true });
  return withLock(out, () => {
    const manifest = readManifest(out);
    const drift = driftOf(out, files);
    const shown = (path: string): string => displayPath(join(out, path));
    const foreign = drift.filter(({ kind }) => kind === 'foreign').map(({ path }) => shown(path));
    if (foreign.length > 0) {
      const list = foreign.slice(0, 5).join(', ') + (foreign.length > 5 ? ` and ${foreign.length - 5} more` : '');
      throw new Problem(
        'foreign-file',
        `The manifest does not list ${list}, so nothing was written. Move them away, or choose another --out.`,
      );
    }

    const notices: string[] = [];
    if (!manifest && fs.readdirSync(out).some((name) => !name.startsWith('.'))) {
      notices.push(`${displayPath(out)} already holds other files. They are left as they are.`);
    }
    for (const { kind, path } of drift) {
      if (kind === 'kept') notices.push(`${shown(path)} is no longer generated, but was edited by hand, so it stays.`);
      if (kind !== 'edited') continue;
      const backup = backupPath(join(out, path));
      fs.copyFileSync(join(out, path), backup);
      notices.push(
        `${shown(path)} was edited by hand. The edit is kept in ${displayPath(backup)}; make it in the recipe.`,
      );
    }
    // Orphans go first, since on some file systems one may differ from a new file only in case.
    const changes = [...drift.filter(({ kind }) => kind === 'orphan'), ...drift.filter(({ wanted }) => wanted)];
    const changesManifest = changes.at(-1)?.path === manifestFile;
    apply(out, changesManifest ? [claim(manifest ?? new Map(), changes), ...changes] : changes);
    return { drift, notices };
  });
}
