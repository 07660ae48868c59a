import { Option } from 'commander';
import { outOption } from '../options.js';
import type { CostOptions } from '../results/cost.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('cost')
  .description('show where the GPU-hours of jobs went, and how to waste fewer')
  .argument('[run...]', "run folders of sbatch scripts or srtctl, or folders above them (default: the project's)")
  .addOption(
    new Option('--format <format>', 'how to print it').choices(['text', 'markdown', 'csv', 'json']).default('text'),
  )
  .addOption(outOption())
  .action(async (paths: string[], options: CostOptions) =>
    (await import('../results/cost.js')).costCommand(paths, options),
  );
