import { Command } from 'commander';
import type { ImportCommandOptions } from '../import/import.js';

export default new Command('import')
  .description('turn srt-slurm recipes into TypeScript, and verify that it generates the same')
  .argument('<path...>', 'recipe files, folders of them, or FILE:SELECTOR for part of a bundle')
  .requiredOption('--out <dir>', 'the folder to write the TypeScript to')
  .option(
    '--master <file>',
    'an InferenceX master config to take labels, settings and evals from; may be repeated',
    (file: string, files: string[] = []) => [...files, file],
  )
  .option('--only-named', 'leave out the recipes that no master entry names')
  .option('--cluster <name>', "the cluster to run on (default: the one named after each recipe's GPU)")
  .option('--force', 'overwrite files that are already there')
  .action(async (paths: string[], options: ImportCommandOptions) =>
    (await import('../import/import.js')).runImport(paths, options),
  );
