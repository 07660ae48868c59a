import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { commandsPage } from '../../cli/docs/commands.js';
import { stalePages } from '../../cli/docs/pages.js';
import { repository } from '../support/requirements.js';
import { sandbox, writeFiles } from '../support/sandbox.js';

it('finds the pages that are missing, or that differ from their source', async () => {
  const folder = sandbox();
  const pages = (b: string) => ({ 'a.md': { source: 'a', write: () => 'A' }, 'b.md': { source: 'b', write: () => b } });
  const missing = await stalePages(folder, pages('B'));
  expect(missing.map(([page]) => page)).toEqual(['docs/reference/a.md', 'docs/reference/b.md']);
  writeFiles(folder, Object.fromEntries(missing));
  expect(await stalePages(folder, pages('B'))).toEqual([]);
  expect(await stalePages(folder, pages('C'))).toEqual([['docs/reference/b.md', expect.stringMatching(/\nC\n$/)]]);
});

it('describes every command, with choices, defaults and the ties between options', async () => {
  const page = await commandsPage();
  for (const file of readdirSync(join(repository, 'cli/commands')))
    expect(page).toContain(`\n## ${file.slice(0, -3)}\n`);
  expect(page).toContain('\n### export artifacts\n');
  expect(page).toMatch(/`--via <program>` \|.* One of `sbatch`, `srtctl`\. \| `sbatch` \|/);
  expect(page).toMatch(/`--for <time>` \|.* \| `2h` \|/);
  expect(page).toMatch(/`--watch` \|.* Cannot be used with `--check`\./);
  expect(page).toMatch(/`--retry` \|.* Implies `--wait`\./);
});
