import { Command, Option } from 'commander';
import { outOption, recipesOption, srtLayoutOption } from '../options.js';
import type { DiffOptions } from '../review/diff.js';
import { baseOption } from '../review/options.js';

export default new Command('diff')
  .description('show what will change on the cluster, against the plan of a commit')
  .addOption(baseOption())
  .addOption(new Option('--format <format>', 'how to print it').choices(['text', 'markdown', 'json']).default('text'))
  .addOption(recipesOption())
  .addOption(outOption())
  .addOption(srtLayoutOption())
  .action(async (options: DiffOptions) => (await import('../review/diff.js')).diff(options));
