import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** New content by path. `undefined` removes the file. */
export type Edits = Map<string, string | Buffer | undefined>;

/** Every new file is complete before the first is moved into place, so a full disk changes nothing. */
export function replaceFiles(edits: Edits): void {
  const partial = (file: string): string => `${file}.${process.pid}.partial`;
  try {
    for (const [file, content] of edits) {
      mkdirSync(dirname(file), { recursive: true });
      const mode = statSync(file, { throwIfNoEntry: false })?.mode;
      if (content !== undefined) writeFileSync(partial(file), content, { mode });
    }
    for (const [file, content] of edits) {
      if (content === undefined) rmSync(file);
      else renameSync(partial(file), file);
    }
  } finally {
    for (const file of edits.keys()) if (existsSync(partial(file))) rmSync(partial(file));
  }
}
