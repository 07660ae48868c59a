import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandsPage } from './commands.js';
import { diagnosticsPage } from './diagnostics.js';
import { dslPage } from './dsl.js';
import { enginesPage } from './engines.js';
import { formatsPage } from './formats.js';

export interface Page {
  /** What to edit instead of the page. */
  readonly source: string;
  readonly write: () => string | Promise<string>;
}

/** The pages of docs/reference/, by file name. */
const reference: Readonly<Record<string, Page>> = {
  'commands.md': { source: 'cli/commands/', write: commandsPage },
  'diagnostics.md': { source: 'the files that cli/explain/topics.ts lists', write: diagnosticsPage },
  'dsl.md': { source: 'the doc comments in dsl/', write: dslPage },
  'engines.md': { source: 'dsl/engines/ and the samples in cli/docs/engines.ts', write: enginesPage },
  'formats.md': { source: 'the schemas that cli/docs/formats.ts lists', write: formatsPage },
};

/** Each page that differs from its source, with the text that it should have. */
export async function stalePages(root: string, pages = reference): Promise<[page: string, text: string][]> {
  const stale: [string, string][] = [];
  for (const [name, { source, write }] of Object.entries(pages)) {
    const page = `docs/reference/${name}`;
    const text = `<!-- Generated from ${source}. Edit that, then run \`npm run docs\`. -->\n\n${(await write()).trimEnd()}\n`;
    const file = join(root, page);
    if (!existsSync(file) || readFileSync(file, 'utf8') !== text) stale.push([page, text]);
  }
  return stale;
}
