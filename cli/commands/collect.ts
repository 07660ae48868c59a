import { Option } from 'commander';
import type { CollectOptions } from '../results/collect.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('collect')
  .description("judge finished jobs, print their tables and write InferenceX's result files")
  .argument('<run...>', 'run folders of sbatch scripts or srtctl, or folders above them')
  .addOption(
    new Option('--format <format>', 'how to print the results; csv and json are unrounded')
      .choices(['text', 'markdown', 'csv', 'json'])
      .default('text'),
  )
  .option('--out <dir>', 'where to write the result files (default: collected/ in each run folder)')
  .option('--runner-name <name>', "the CI runner, for InferenceX's file names (default: the cluster's runner label)")
  .option('--keep-passes', "let a point's last pass stand though a later attempt did not pass")
  .action(async (paths: string[], options: CollectOptions) =>
    (await import('../results/collect.js')).collectCommand(paths, options),
  );
