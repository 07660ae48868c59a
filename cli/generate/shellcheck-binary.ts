import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join, resolve } from 'node:path';

export interface ShellCheck {
  readonly path: string;
  readonly version: string;
}

export const installShellCheck =
  'Install it with `apt-get install shellcheck` or `brew install shellcheck`, or name it in BENCHSMITH_SHELLCHECK.';

/** The npm package fetches ShellCheck on first use, which a closed network may never answer. */
const downloadMs = 60_000;

function probe(path: string): ShellCheck | undefined {
  const { status, stdout } = spawnSync(path, ['--version'], { encoding: 'utf8', timeout: downloadMs });
  return status === 0 ? { path, version: stdout } : undefined;
}

/** Inside npm scripts, the package's shim comes first on the PATH and would hide a native binary. */
function native(command: string): ShellCheck | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const path = folders.map((folder) => join(folder, command)).find(existsSync);
  return path === undefined ? undefined : probe(path);
}

let packaged: { readonly tool?: ShellCheck } | undefined;

/** Tried once, since a download that fails may be slow to. */
function fromPackage(): ShellCheck | undefined {
  return (packaged ??= { tool: probe(createRequire(import.meta.url).resolve('shellcheck/bin/shellcheck.js')) }).tool;
}

/** The one named in BENCHSMITH_SHELLCHECK, else a native one on the PATH, else the npm package's. */
export function findShellCheck(): ShellCheck | undefined {
  const named = process.env.BENCHSMITH_SHELLCHECK;
  if (named) return named.includes('/') ? probe(resolve(named)) : native(named);
  return native('shellcheck') ?? fromPackage();
}
