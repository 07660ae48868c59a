import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { execa } from 'execa';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';

const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) ? dirname(path) : nearestFolder(dirname(path));

/** The bytes of a file as committed at `ref`, or undefined if that commit lacks it. */
export async function committedFile(file: string, ref: string): Promise<Buffer | undefined> {
  const folder = nearestFolder(resolve(file));
  const git = execa({ cwd: realpathSync(folder), reject: false, maxBuffer: 2 ** 29 });
  const commit = await git`git rev-parse --verify --quiet --end-of-options ${`${ref}^{commit}`}`;
  if (commit.code === 'ENOENT') throw new Problem('no-git', 'Comparing with a commit needs git. Install it.');
  if (commit.failed) {
    const message = commit.stderr
      ? `Cannot read ${ref} (${commit.stderr.split('\n')[0]}). Run this in a git checkout.`
      : `${JSON.stringify(ref)} is not a commit here. Fetch it, name another, or make the first commit.`;
    throw new Problem('unknown-ref', message, { file });
  }
  const path = `./${relative(folder, resolve(file)).replaceAll(sep, '/')}`;
  const found = await git`git rev-parse --verify --quiet ${`${commit.stdout}:${path}`}`;
  if (found.failed) return undefined;
  const blob = await git({ encoding: 'buffer', stripFinalNewline: false })`git cat-file blob ${found.stdout}`;
  if (blob.failed) {
    const cause = Buffer.from(blob.stderr).toString().trim();
    throw new Problem('unreadable-file', `Cannot read it at ${ref} (${cause}). Fetch that commit in full.`, { file });
  }
  return Buffer.from(blob.stdout);
}

/** The plan committed at `ref`. No recipe of that commit is run. */
export async function committedPlan(out: string, ref: string): Promise<Allocation[]> {
  const file = join(out, planFile);
  const bytes = await committedFile(file, ref);
  if (bytes) return parsePlan(bytes.toString(), `${ref}:${file}`);
  console.error(`${ref} has no ${file}, so every allocation counts as added.`);
  return [];
}

/** Relative to the folder. A submodule is left out, since a plain checkout leaves it empty. Outside git there are none. */
export async function trackedFiles(cwd: string): Promise<string[]> {
  const { stdout = '' } = await execa({ cwd, reject: false })`git ls-files --stage -z`;
  return stdout.split('\0').flatMap((entry) => /^(?!160000).*?\t(.+)/s.exec(entry)?.[1] ?? []);
}
