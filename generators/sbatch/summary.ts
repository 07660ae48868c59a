import { workerGpus } from '../../dsl/allocation.js';
import { layoutName } from '../../dsl/builder/layout.js';
import { sum } from '../../dsl/data.js';
import { describeStage } from '../../dsl/describe-stage.js';
import { frontends } from '../../dsl/frontends/index.js';
import type { Launch } from '../../dsl/launch/launch.js';
import { plural } from '../../dsl/plural.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Role } from '../../dsl/schema/deployment.js';
import { concurrenciesOf } from '../../dsl/sweeps.js';
import { words } from './shell.js';

function describeRole({ name, workers, layout }: Role): string {
  return `${plural(workers, name === 'agg' ? 'worker' : `${name} worker`)} at ${layoutName(layout)}`;
}

/**
 * The comments that open a script. Users' text is quoted, which keeps it on its line, and follows a label, so neither
 * Slurm nor ShellCheck can take it for a directive. The library stops reading directives at a blank line.
 */
export function summaryLines(allocation: Allocation, launch: Launch): string[] {
  const { model, deployment, cluster, stages, client } = allocation;
  const { engine, frontend, roles } = deployment;
  const workers = launch.groups.filter((group) => roles.some(({ name }) => name === group.name));
  const images = [...new Set(workers.flatMap(({ image }) => (image ? words(image) : [])))].join(' and ');
  const gpus = cluster.gpu ? `, with ${plural(workerGpus(allocation), 'GPU')} for workers` : '';
  const points = stages.map((stage) =>
    describeStage(stage.kind === 'custom' ? { ...stage, conc: concurrenciesOf(stage, client.env) } : stage),
  );
  return [
    `# Model:  ${words(model.id)} (${words(model.precision)})`,
    `# Engine: ${engine}${images && ` in ${images}`}${frontends[frontend.kind].start ? `, behind ${frontend.kind}` : ''}`,
    `# Layout: ${roles.map(describeRole).join(', ')}`,
    `# Nodes:  ${sum(launch.components.map(({ nodes }) => nodes))} of ${cluster.name}${gpus}`,
    `# Points: ${points.join(', then ') || 'none, as the servers are only held'}`,
  ];
}
