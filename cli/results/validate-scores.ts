import { percent } from '../../results/scores/eval-folder.js';
import { passes } from '../../results/scores/result-file.js';
import { validateScores } from '../../results/scores/validate.js';
import { oneLine } from '../../results/tables/table.js';

export interface ValidateOptions {
  readonly expectedConcs: readonly number[];
  readonly thresholds?: string;
}

export function validateScoresCommand(folder: string, { expectedConcs, thresholds }: ValidateOptions): void {
  const verdicts = validateScores(folder, expectedConcs, { thresholds, modelPrefix: process.env.MODEL_PREFIX });
  for (const { conc, scores, failures } of verdicts) {
    for (const { task, metric, value, threshold } of scores.filter(passes)) {
      const [verdict, bar] = threshold === null ? ['UNGATED', ''] : ['PASS', `, at least ${percent(threshold)}`];
      console.log(oneLine(`${verdict} at concurrency ${conc}: ${task} ${metric} is ${percent(value)}${bar}.`));
    }
    for (const failure of failures) console.error(oneLine(`FAIL at concurrency ${conc}: ${failure}`));
    if (failures.length > 0) process.exitCode = 1;
  }
}
