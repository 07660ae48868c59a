import type { ImportCommandOptions } from '../import/import.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('import')
  .description('turn srt-slurm recipes into TypeScript, and verify that it generates the same')
  .argument('<path...>', 'recipe files, folders of them, or FILE:SELECTOR for part of a bundle')
  .requiredOption(
    '--out <dir>',
    'the folder for the TypeScript: one module for each model, precision, cluster and engine',
  )
  .option(
    '--master <file>',
    'an InferenceX master config to take labels, settings and evals from; may be repeated',
    (file: string, files: string[] = []) => [...files, file],
  )
  .option('--only-named', 'leave out the recipes that no master entry names')
  .option(
    '--cluster <name>',
    "a built-in cluster to run on, or a name for a new one (default: the master's runner, else the recipe's GPU)",
  )
  .option(
    '--force',
    'overwrite modules that are already there; without this, a clash stops the import before it writes',
  )
  .action(async (paths: string[], options: ImportCommandOptions) =>
    (await import('../import/import.js')).runImport(paths, options),
  );
