import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Makes its folder, and never leaves half a file for an upload or a browser to find. */
export function writeWhole(file: string, text: string): void {
  // Renaming would replace a link, a pipe or a device, such as /dev/stdout.
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false) return writeFileSync(file, text);
  const partial = join(dirname(file), `.benchsmith-${process.pid}`);
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(partial, text);
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}
