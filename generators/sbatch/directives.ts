import type { Component, Launch } from '../../dsl/launch/launch.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { directivesFor, gpusAskedIn } from '../../dsl/slurm-request.js';

/** By long name. An empty value is a flag, and an undefined one is left out. */
type Options = Record<string, string | undefined>;

function gpuRequest({ cluster }: Allocation, { gpusPerNode, hardware }: Component): Options {
  const gpu = hardware === undefined ? cluster.gpu : cluster.hardware[hardware]?.gpu;
  if (!gpu || gpusPerNode === 0) return {};
  return {
    'gpus-per-node': { 'gpus-per-node': String(gpusPerNode) },
    gres: { gres: `gpu:${gpusPerNode}` },
    'typed-gres': { gres: `gpu:${gpu.type}:${gpusPerNode}` },
    none: {},
  }[cluster.slurm.gpuRequest];
}

function componentOptions(allocation: Allocation, component: Component): Options {
  const { cluster, slurm } = allocation;
  const hardware = component.hardware === undefined ? undefined : cluster.hardware[component.hardware];
  const raw = directivesFor(allocation, component);
  const asksForGpus = gpusAskedIn(raw, component.nodes) !== undefined;
  return {
    'job-name': allocation.name,
    nodes: String(component.nodes),
    'ntasks-per-node': String(component.tasksPerNode),
    ...(asksForGpus ? {} : gpuRequest(allocation, component)),
    segment: cluster.slurm.segment && component.nodes > 1 ? String(component.nodes) : undefined,
    exclusive: cluster.slurm.exclusive ? '' : undefined,
    account: slurm.account ?? cluster.slurm.account,
    partition: hardware?.partition ?? slurm.partition ?? cluster.slurm.partition,
    time: slurm.timeLimit,
    // Time to stop the servers and record the cause before the limit.
    signal: 'B:USR1@30',
    // A job that Slurm restarted would spend a second allocation unasked.
    'no-requeue': 'requeue' in raw ? undefined : '',
    ...raw,
  };
}

/** sbatch splits these lines itself: it knows quotes, backslashes and `#`, and expands nothing. */
function directive(name: string, value: string): string {
  if (value === '') return `#SBATCH --${name}`;
  return `#SBATCH --${name}=${/[\s"'\\#]/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value}`;
}

export function directivesOf(allocation: Allocation, launch: Launch): string {
  const blocks = launch.components.map((component) =>
    Object.entries(componentOptions(allocation, component))
      .flatMap(([name, value]) => (value === undefined ? [] : [directive(name, value)]))
      .join('\n'),
  );
  return blocks.join('\n#SBATCH hetjob\n');
}

const wellFormed = /^#SBATCH --([a-z][a-z0-9-]*)(?:=(?:[^\s"'\\#]+|"(?:[^"\\]|\\.)*"))?$/;

/** What Slurm would ignore or misread in a script's `#SBATCH` lines, which are only comments to ShellCheck. */
export function directiveProblems(script: string): string[] {
  const problems: string[] = [];
  const seen = new Set<string>();
  let inHeader = true;
  for (const [index, line] of script.split('\n').entries()) {
    inHeader &&= /^\s*(#|$)/.test(line);
    if (!/^\s*#\s*SBATCH\b/.test(line)) continue;
    const name = wellFormed.exec(line)?.[1];
    const report = (problem: string): number => problems.push(`line ${index + 1}: ${problem}`);
    if (!inHeader) report('Slurm ignores a directive that follows the first command.');
    else if (line === '#SBATCH hetjob') seen.clear();
    else if (name === undefined) report('A directive must read #SBATCH --name or #SBATCH --name=value.');
    else if (seen.has(name)) report(`--${name} is given twice.`);
    else seen.add(name);
  }
  return problems;
}
