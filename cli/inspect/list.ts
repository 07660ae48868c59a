import { describeStage } from '../../dsl/describe-stage.js';
import { isEvalOnly } from '../../dsl/allocation.js';
import { sum } from '../../dsl/data.js';
import { reportErrors } from '../diagnostics.js';
import { loadPlan } from '../generate/load-plan.js';
import { plural, textTable } from '../table.js';
import { summaryOf } from './summary.js';

export interface ListOptions {
  readonly recipes: string;
  readonly throughputOnly?: boolean;
  readonly evalsOnly?: boolean;
  readonly json?: boolean;
}

export async function list({ recipes, throughputOnly, evalsOnly, json }: ListOptions): Promise<void> {
  const plan = await loadPlan({ recipes });
  const allocations = plan.allocations
    .filter((allocation) => !throughputOnly || !isEvalOnly(allocation))
    .filter(({ stages }) => !evalsOnly || stages.some(({ kind }) => kind === 'eval'));
  const summaries = allocations.map(summaryOf);
  const rows = summaries.map(({ name, nodes, gpus }, index) => [
    name,
    nodes,
    gpus,
    allocations[index]!.stages.map(describeStage).join(', then '),
  ]);
  console.log(
    json ? JSON.stringify(summaries, undefined, 2) : textTable(['allocation', 'nodes', 'GPUs', 'runs'], rows),
  );

  const points = plural(sum(summaries.map(({ points }) => points.length)), 'point');
  const evals = plural(sum(summaries.map(({ evals }) => evals.length)), 'eval');
  const ceiling = Math.ceil(sum(summaries.map(({ gpuHours }) => gpuHours)));
  console.error(`${plural(summaries.length, 'allocation')}, ${points}, ${evals}; at most ${ceiling} GPU-hours.`);
  reportErrors(plan.diagnostics);
}
