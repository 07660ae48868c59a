import { Option } from 'commander';
import type { ListOptions } from '../inspect/list.js';
import { recipesOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('list')
  .description('list the allocations with their nodes, GPUs and points')
  .addOption(recipesOption())
  .option('--throughput-only', 'only allocations that measure throughput')
  .addOption(new Option('--evals-only', 'only allocations that run an eval').conflicts('throughputOnly'))
  .option('--json', 'print a JSON array, with each GPU-hour ceiling')
  .topic('Totals', [
    'The last line counts allocations, points and evals. ' +
      'Its GPU-hours are a ceiling: what the jobs would cost if each ran until its time limit.',
  ])
  .action(async (options: ListOptions) => (await import('../inspect/list.js')).list(options));
