import { InvalidArgumentError } from 'commander';
import type { ValidateOptions } from '../results/validate-scores.js';
import { Subcommand } from '../subcommand.js';

function concurrencies(list: string): number[] {
  const words = list.trim().split(/[\s,]+/);
  if (words.every((word) => /^[1-9]\d*$/.test(word)) && new Set(words).size === words.length) return words.map(Number);
  throw new InvalidArgumentError('Give different whole numbers above 0, such as "16 64".');
}

export default new Subcommand('validate-scores')
  .description("give InferenceX's verdict on a folder of eval files")
  .argument('<dir>', 'the folder that holds meta_env.json and results*.json')
  .requiredOption('--expected-concs <list>', 'the concurrencies that were asked for, such as "16 64"', concurrencies)
  .option('--thresholds <file>', "InferenceX's thresholds.yaml (default: what the job recorded, else built in)")
  .topic('Thresholds', [
    "Every metric that a task declares must reach the threshold, so both of GSM8K's filters count.",
    'With `--thresholds`, a task that the file does not list must reach 0.85.',
    'Without it, the threshold is the one that a benchsmith job recorded in `meta_env.json`. ' +
      'If there is none, it is the built-in one for the model that `meta_env.json` or `MODEL_PREFIX` names.',
  ])
  .topic('Differences from InferenceX', [
    'A score that is not a number fails.',
    'A thresholds file that cannot be read stops the command.',
    'A group of tasks, such as MMLU, is judged by its members.',
  ])
  .action(async (folder: string, options: ValidateOptions) =>
    (await import('../results/validate-scores.js')).validateScoresCommand(folder, options),
  );
