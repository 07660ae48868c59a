import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { Problem } from '../../dsl/problem.js';
import { sha256 } from '../../dsl/sha256.js';
import type { GeneratedFile } from '../../generators/file.js';
import { progress } from '../progress.js';
import { replaceFile } from '../replace-files.js';
import { type Cache } from './cache.js';
import type { ShellCheck } from './shellcheck-binary.js';

export interface ShellFinding {
  readonly file: string;
  readonly line: number;
  readonly code: number;
  readonly message: string;
}

const maxBatch = 20;
// A user's .shellcheckrc and SHELLCHECK_OPTS are left out, so that the verdict depends on the script alone.
const options = ['--norc', '--format=json1', '--shell=bash'];
const followSources = ['--external-sources', '--source-path=SCRIPTDIR'];

function run({ path }: ShellCheck, args: readonly string[], cwd: string): Promise<ShellFinding[]> {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, SHELLCHECK_OPTS: '' };
    execFile(path, [...options, ...args], { cwd, env, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if ((!error || error.code === 1) && stdout.startsWith('{'))
        resolve((JSON.parse(stdout) as { comments: ShellFinding[] }).comments);
      else
        reject(
          new Problem(
            'shellcheck',
            `${path} did not finish: ${stderr.trim() || 'it gave no verdict'}. Check that it works.`,
          ),
        );
    });
  });
}

/** Checks every script among the files, on all cores, skipping those that have passed before. */
export async function shellcheck(
  tool: ShellCheck,
  files: readonly GeneratedFile[],
  cache: Cache,
): Promise<ShellFinding[]> {
  const library = files.filter(({ path }) => path.endsWith('.sh'));
  // Library files source one another, so each one's verdict depends on them all.
  const libraryHash = sha256(JSON.stringify(library));
  const keyOf = ({ path, text }: GeneratedFile): string[] => [
    'shellcheck',
    tool.version,
    ...options,
    text,
    path.endsWith('.sh') ? libraryHash : '',
  ];
  const unchecked = (scripts: readonly GeneratedFile[]): GeneratedFile[] =>
    scripts.filter((script) => cache.get(keyOf(script)) === undefined);
  const [shared, jobs] = [unchecked(library), unchecked(files.filter(({ path }) => path.endsWith('.sbatch')))];
  if (shared.length + jobs.length === 0) return [];

  const cores = availableParallelism();
  const size = Math.min(maxBatch, Math.ceil(jobs.length / cores));
  const batches = shared.length > 0 ? [{ scripts: shared, flags: followSources }] : [];
  for (let start = 0; start < jobs.length; start += size)
    batches.push({ scripts: jobs.slice(start, start + size), flags: [] });

  const folder = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  const meter = progress('ShellCheck', shared.length + jobs.length);
  try {
    for (const { path, text } of [...library, ...jobs]) replaceFile(join(folder, path), text);
    const findings = await pLimit(cores).map(batches, async ({ scripts, flags }) => {
      const found = await run(tool, [...flags, ...scripts.map(({ path }) => path)], folder);
      for (const script of scripts) if (!found.some(({ file }) => file === script.path)) cache.set(keyOf(script), '');
      meter.advance(scripts.length);
      return found;
    });
    return findings.flat();
  } finally {
    meter.end();
    rmSync(folder, { recursive: true, force: true });
  }
}
