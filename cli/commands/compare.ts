import { type Command, Option } from 'commander';
import { projectCommand } from '../options.js';
import type { CompareOptions } from '../results/compare.js';

export default projectCommand('compare')
  .description('say which settings differ between two sets of runs, and which points changed by more than their noise')
  .usage('[options] A B\n       benchsmith compare [options] A... --to B...')
  .argument('<run...>', 'the baseline A, then B: run folders, or folders above them')
  .option('--to <run...>', 'the folders of B, where a side has several')
  .option('--by-name', 'hold each benchmark only to its own name in A, and let a new one pass')
  .addOption(
    new Option('--format <format>', 'how to print the comparison')
      .choices(['text', 'markdown', 'json'])
      .default('text'),
  )
  .action(async (paths: string[], options: CompareOptions & { to?: string[] }, command: Command) => {
    if (!options.to && paths.length !== 2)
      command.error('error: name two folders, A and B. For several on a side, write A... --to B...');
    const [a, b] = options.to ? [paths, options.to] : [paths.slice(0, 1), paths.slice(1)];
    if (!(await (await import('../results/compare.js')).compareCommand(a, b, options))) process.exitCode = 1;
  });
