import { secondsOf } from '../allocation.js';
import { sum } from '../data.js';
import type { Subject } from '../engines/engine.js';
import { error, type Finding, warning } from '../finding.js';
import { place } from '../placement/place.js';
import type { Allocation } from '../schema/allocation.js';
import { cpuOptions, directivesFor, hasWholeNodes, memoryOptions, namesAny } from '../slurm-request.js';

const minutes = (seconds: number): string => `${Math.round(seconds / 60)} min`;

export function* timeLimit({ slurm, stages }: Allocation): Iterable<Finding> {
  const limit = secondsOf(slurm.timeLimit);
  const replay = sum(stages.map((stage) => (stage.kind === 'agentic' && !stage.profile ? stage.durationSeconds : 0)));
  if (replay >= limit) {
    yield error(
      'time-limit',
      'slurm',
      `The replay alone takes ${minutes(replay)}, and the time limit is ${minutes(limit)}. Raise it.`,
    );
  } else if (slurm.readySeconds + replay >= limit) {
    yield warning(
      'time-limit',
      'slurm',
      `The servers may take ${minutes(slurm.readySeconds)} to be ready${replay ? ` and the replay takes ${minutes(replay)}` : ''},`,
      `which fills the time limit of ${minutes(limit)}. Raise timeLimit, or lower readySeconds.`,
    );
  }
}

export function* directives(allocation: Allocation): Iterable<Finding> {
  const { cluster, slurm } = allocation;
  const given = { ...cluster.slurm.directives, ...slurm.directives };
  const nodes = (given.nodes ?? given.segment) ? place(allocation).nodes : 0;
  if (Number(given.nodes) < nodes) {
    yield error(
      'slurm-directive',
      'slurm',
      `--nodes=${given.nodes} is fewer than the ${nodes} that the job uses. Leave it out.`,
    );
  }
  if (nodes > Number(given.segment) && nodes % Number(given.segment) > 0) {
    yield error(
      'slurm-directive',
      'slurm',
      `Slurm refuses --segment=${given.segment} for ${nodes} nodes, which it does not divide.`,
      'Leave it out, and set slurm.segment on the cluster.',
    );
  }
  const [asked, usual] = [slurm.directives['cpus-per-task'], cluster.slurm.directives['cpus-per-task']];
  const tasks = asked && usual ? Number(given['ntasks-per-node'] ?? place(allocation).components[0]?.tasksPerNode) : 1;
  if (Number(asked) * tasks > Number(usual)) {
    yield warning(
      'slurm-directive',
      'slurm',
      `--cpus-per-task=${asked}${tasks > 1 ? ` for each of ${tasks} ranks` : ''} is above ${cluster.name}'s own ${usual},`,
      'so no node may satisfy it. Leave it to the cluster.',
    );
  }
}

export function* defaultShare(allocation: Subject): Iterable<Finding> {
  const lacking = allocation.placement.components
    .filter(({ gpusPerNode }) => gpusPerNode > 0)
    .map((component) => directivesFor(allocation, component))
    .filter((given) => !hasWholeNodes(allocation, given))
    .flatMap((given) => [
      ...(namesAny(given, [...cpuOptions, 'mincpus']) ? [] : ['CPUs']),
      ...(namesAny(given, memoryOptions) ? [] : ['memory']),
    ]);
  if (lacking.length === 0) return;
  yield warning(
    'default-share',
    'slurm',
    `The job shares its nodes and asks for no ${[...new Set(lacking)].join(' or ')}, and Slurm's default can be one CPU`,
    "and a few GB. Set the cluster's slurm.exclusive, or cpus-per-task and mem in its slurm.directives.",
  );
}
