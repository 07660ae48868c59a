import { Option } from 'commander';
import { baseOption, projectCommand } from '../options.js';
import type { DiffOptions } from '../review/diff.js';

export default projectCommand('diff')
  .description('show what will change on the cluster, against the plan of a commit')
  .addOption(baseOption())
  .addOption(new Option('--format <format>', 'how to print it').choices(['text', 'markdown', 'json']).default('text'))
  .action(async (options: DiffOptions) => (await import('../review/diff.js')).diff(options));
