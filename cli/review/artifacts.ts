import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isEvalOnly } from '../../dsl/allocation.js';
import { labelsFor } from '../../dsl/inferencex/labels.js';
import { isAgentic } from '../../dsl/inferencex/row.js';
import { Problem } from '../../dsl/problem.js';
import { isLaterRound, partOf } from '../../dsl/schema/stage.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { artifactNames } from '../../results/names.js';

export interface ArtifactOptions {
  readonly runnerName: string;
  readonly attempt: string;
}

/** The artifacts that a run has, by kind, as lines for `$GITHUB_OUTPUT`. */
export function artifactLines(run: string, { runnerName, attempt }: ArtifactOptions): string[] {
  const file = join(run, planFile);
  const [allocation] = parsePlan(readFileSync(file, 'utf8'), file);
  if (!allocation) throw new Problem('unreadable-file', 'This plan holds no allocation. Name a run folder.', { file });
  const first = allocation.stages[0]!;
  const evaluation = allocation.stages.find((stage) => stage.kind === 'eval');
  const measures = !isEvalOnly(allocation);
  const labels = {
    ...labelsFor(allocation),
    ...(runnerName && { runner: runnerName }),
    ...(!measures && { 'eval-only': true as const }),
    'eval-framework': evaluation?.framework,
    'eval-suite': evaluation?.framework === 'lm-eval' ? '' : evaluation?.suite,
  };
  const names = artifactNames(labels, first.conc);
  // A later round has the names of the first, whose result is the one that InferenceX gets.
  const round = isLaterRound(first) ? `_${partOf(first)}` : '';
  const publishes = measures && !round;
  const artifacts = {
    folder: resolve(run),
    results: publishes && (isAgentic(first) ? names.agenticResults : names.results),
    agentic: publishes && isAgentic(first) && names.agenticRaw,
    power: allocation.power && names.power + round,
    evals: evaluation && (allocation.labels.multinode ? `${names.evals}_${attempt}` : names.evals),
    logs: names.logs + round,
  };
  return Object.entries(artifacts).flatMap(([kind, name]) => (name ? `${kind}=${name}` : []));
}
