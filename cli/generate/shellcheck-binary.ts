import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export interface ShellCheck {
  readonly path: string;
  readonly version: string;
}

export const installShellCheck =
  'Install it with `apt-get install shellcheck` or `brew install shellcheck`, or name it in BENCHSMITH_SHELLCHECK.';

function probe(path: string): ShellCheck | undefined {
  const { status, stdout } = spawnSync(path, ['--version'], { encoding: 'utf8' });
  return status === 0 ? { path, version: stdout } : undefined;
}

/** The npm package fetches ShellCheck on first use, which a closed network refuses or never answers. */
function fromPackage(): ShellCheck | undefined {
  const script = `const { shellcheck, config } = await import('shellcheck');
    await shellcheck({ args: ['--version'] });
    console.log('\\n' + config.bin);`;
  const { status, stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    cwd: new URL('.', import.meta.url),
    encoding: 'utf8',
    timeout: 60_000,
  });
  return status === 0 ? probe(stdout.trimEnd().split('\n').at(-1)!) : undefined;
}

/** Inside npm scripts, the package's shim comes first on the PATH and would hide a native binary. */
function native(command: string): ShellCheck | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const path = folders.map((folder) => join(folder, command)).find(existsSync);
  return path === undefined ? undefined : probe(path);
}

/** The one named in BENCHSMITH_SHELLCHECK, else a native one on the PATH, else the npm package's. */
export function findShellCheck(): ShellCheck | undefined {
  const named = process.env.BENCHSMITH_SHELLCHECK;
  if (named) return named.includes('/') ? probe(resolve(named)) : native(named);
  return native('shellcheck') ?? fromPackage();
}
