import type { ChoiceOptions } from '../jobs/choice/choose.js';
import { choosingCommand } from '../options.js';

export default choosingCommand('prepare')
  .description("import, download and build what jobs need, and check their workers' commands, without GPUs")
  .argument('[pattern...]', "allocations, benchmarks or recipe files, such as 'dsv4-*' or 'mi355x/*' (default: all)")
  .option('--dry-run', 'list the work, and submit nothing')
  .action(async (patterns: string[], options: ChoiceOptions) => {
    const { prepare } = await import('../jobs/saving/prepare.js');
    if (!(await prepare(patterns, options))) process.exitCode = 1;
  });
