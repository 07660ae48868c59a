import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { repository } from './requirements.js';

/** A temporary folder holding the given files, removed when the test ends. */
export function sandbox(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'benchsmith-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** Runs the real command line. A non-zero exit is returned, not thrown. ShellCheck is named so that it is never fetched. */
export function benchsmith(cwd: string, args: string[], env: Record<string, string> = {}) {
  return execa(process.execPath, [join(repository, 'cli/bin.js'), ...args], {
    cwd,
    env: { BENCHSMITH_SHELLCHECK: 'shellcheck', ...env },
    reject: false,
  });
}
