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
  .action(async (options: ListOptions) => (await import('../inspect/list.js')).list(options));
