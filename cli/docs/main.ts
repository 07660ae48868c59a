// Writes docs/reference/ from the sources: npm run docs
import { Command } from 'commander';
import { packagePath } from '../../dsl/package-path.js';
import { replaceFiles } from '../replace-files.js';
import { stalePages } from './pages.js';

await new Command('docs')
  .option('--check', 'write nothing, and fail if a page is out of date')
  .action(async ({ check }: { check?: boolean }) => {
    const stale = await stalePages(packagePath('.'));
    if (!check) replaceFiles(stale.map(([page, text]) => [packagePath(page), text]));
    for (const [page] of stale)
      console.error(check ? `${page} is out of date. Run \`npm run docs\`.` : `Wrote ${page}.`);
    if (check && stale.length > 0) process.exitCode = 1;
  })
  .parseAsync();
