import type { InitOptions } from '../setup/init.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('init')
  .description('make a project with an example recipe, a cluster profile and a pull-request workflow')
  .argument('<dir>', "the project's folder; files already there are kept")
  .option('--from-slurm', "draft the cluster profile from this login node's Slurm")
  .option('--partition <name>', "the partition to describe (default: Slurm's default, or else the first with GPUs)")
  .action(async (folder: string, options: InitOptions) => (await import('../setup/init.js')).init(folder, options));
