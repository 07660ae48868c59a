import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { Problem } from '../../dsl/problem.js';
import { sha256 } from '../../dsl/sha256.js';
import type { GeneratedFile } from '../../generators/file.js';
import { progress } from '../progress.js';
import { replaceFile } from '../replace-files.js';
import { inTemporaryFolder } from '../temporary-folder.js';
import { type Cache } from './cache.js';
import { textHash } from './manifest.js';
import type { ShellCheck } from './shellcheck-binary.js';

export interface ShellFinding {
  readonly file: string;
  readonly line: number;
  readonly code: number;
  readonly message: string;
}

type Ending = { code?: unknown; stdout: string; stderr: string };

const maxBatch = 10;
// A user's .shellcheckrc and SHELLCHECK_OPTS are left out, so that the verdict depends on the script alone.
const options = ['--norc', '--format=json1', '--shell=bash'];
const followSources = ['--external-sources', '--source-path=SCRIPTDIR'];

export const isJobScript = ({ path }: GeneratedFile): boolean => path.endsWith('.sbatch');

async function run({ path }: ShellCheck, args: readonly string[], cwd: string): Promise<ShellFinding[]> {
  const env = { ...process.env, SHELLCHECK_OPTS: '' };
  const running = promisify(execFile)(path, [...options, ...args], { cwd, env, maxBuffer: Infinity });
  const { code = 0, stdout, stderr }: Ending = await running.catch((failure: Ending) => failure);
  // It exits with 1 when it has findings.
  if ((code === 0 || code === 1) && stdout.startsWith('{'))
    return (JSON.parse(stdout) as { comments: ShellFinding[] }).comments;
  const cause = stderr.trim() || 'it gave no verdict';
  throw new Problem('shellcheck', `${path} did not finish: ${cause}. Check that it works.`);
}

/** Checks every script among the files, on all cores, skipping those that have passed before. */
export async function shellcheck(
  tool: ShellCheck,
  files: readonly GeneratedFile[],
  cache: Cache,
  cores = availableParallelism(),
): Promise<ShellFinding[]> {
  const library = files.filter(({ path }) => path.endsWith('.sh'));
  // Library files source one another, so each one's verdict depends on them all.
  const libraryHash = sha256(JSON.stringify(library));
  const keyOf = (script: GeneratedFile): string[] => [
    'shellcheck',
    tool.version,
    ...options,
    textHash(script),
    script.path.endsWith('.sh') ? libraryHash : '',
  ];
  const unchecked = (scripts: readonly GeneratedFile[]): GeneratedFile[] =>
    scripts.filter((script) => cache.get(keyOf(script)) === undefined);
  const [shared, jobs] = [unchecked(library), unchecked(files.filter(isJobScript))];
  if (shared.length + jobs.length === 0) return [];

  const size = Math.min(maxBatch, Math.ceil(jobs.length / cores));
  const batches = shared.length > 0 ? [{ scripts: shared, flags: followSources }] : [];
  for (let start = 0; start < jobs.length; start += size)
    batches.push({ scripts: jobs.slice(start, start + size), flags: [] });

  const meter = progress('ShellCheck', shared.length + jobs.length);
  return inTemporaryFolder(async (folder) => {
    for (const { path, text } of [...library, ...jobs]) replaceFile(join(folder, path), text);
    const findings = await pLimit(cores).map(batches, async ({ scripts, flags }) => {
      const found = await run(tool, [...flags, ...scripts.map(({ path }) => path)], folder);
      for (const script of scripts) if (!found.some(({ file }) => file === script.path)) cache.set(keyOf(script), '');
      meter.advance(scripts.length);
      return found;
    });
    return findings.flat();
  }).finally(meter.end);
}
