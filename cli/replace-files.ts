import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';

/** New content for a path. `undefined` removes the file. */
export type Edit = readonly [file: string, content: string | Buffer | undefined];

/** Where a write lands, even through a link that leads to no file yet. A pipe, a device or a stream has no such place. */
function targetOf(file: string): string | undefined {
  if (fs.statSync(file, { throwIfNoEntry: false })?.isFile() === false) return undefined;
  fs.mkdirSync(dirname(file), { recursive: true });
  const folder = fs.realpathSync.native(dirname(file));
  // /dev/stdout leads here, and must reach the open file, not a new one of its name.
  if (/^\/(proc\/|dev\/fd$)/.test(folder)) return undefined;
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return join(folder, basename(file));
  const link = fs.readlinkSync(file);
  // Not joined, since `..` after a linked folder is for the system to resolve.
  return targetOf(isAbsolute(link) ? link : `${folder}/${link}`);
}

/**
 * Writes files, making their folders, following links and keeping modes. Every new file is complete before the first is
 * moved into place, so a reader never finds half of one, and a full disk changes nothing.
 */
export function replaceFiles(edits: readonly Edit[]): void {
  const targets = new Map<string, string>();
  try {
    for (const [file, content] of edits) {
      if (content === undefined) continue;
      const target = targetOf(file);
      if (target === undefined) {
        fs.writeFileSync(file, content);
        continue;
      }
      const partial = join(dirname(target), `.benchsmith-${randomUUID()}`);
      const mode = fs.statSync(target, { throwIfNoEntry: false })?.mode;
      targets.set(partial, target);
      fs.writeFileSync(partial, content, { mode });
      // The umask has narrowed it.
      if (mode !== undefined) fs.chmodSync(partial, mode);
    }
    for (const [partial, target] of targets) fs.renameSync(partial, target);
    for (const [file, content] of edits) if (content === undefined) fs.rmSync(file);
  } finally {
    for (const partial of targets.keys()) fs.rmSync(partial, { force: true });
  }
}

export const replaceFile = (file: string, content: string | Buffer): void => replaceFiles([[file, content]]);
