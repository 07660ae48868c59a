/** The jobs that do a sweep's work that needs no GPU. */
import { groupBy } from '../../../dsl/data.js';
import { nameOf } from '../../../dsl/preparation/commands.js';
import { batchesOf, type Preparation, preparationOf, type Task } from '../../../dsl/preparation/preparation.js';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { runtimeFiles } from '../../../generators/runtime.js';
import { prepareScript } from '../../../generators/sbatch/prepare-script.js';
import { abridged, plural } from '../../table.js';
import { type After, requireRoomToWait } from './after.js';
import { dispatch, type DispatchOptions } from '../dispatch.js';
import { projectFlagsOf } from '../find-jobs.js';
import type { Job } from '../job.js';
import { discard, emptySnapshot, fill, type Snapshot } from '../snapshot.js';
import type { Via } from '../submission.js';

export const preparationsOf = (allocations: readonly Allocation[]): Preparation[] =>
  batchesOf(allocations).map(preparationOf);

function workOf({ launch: { groups, model }, tasks }: Preparation): string[] {
  const packages = groups.flatMap(({ packages, image }) => {
    if (!packages) return [];
    const what =
      'git' in packages
        ? `build ${packages.name} at ${packages.git.revision}`
        : `install ${packages.requirements.join(' ')}`;
    return `${what}${image ? ` for ${image}` : ''}`;
  });
  const fetched = (task: Task): string[] => {
    if (task.kind === 'tool') return [`install ${task.name}, unless the client has it`];
    if (task.kind === 'task') return [`download the data set of ${task.suite}`];
    return 'id' in task ? [`download the ${task.kind} ${task.id}`] : [];
  };
  const commands = tasks.flatMap((task) => (task.kind === 'parser' ? task.command : []));
  const work = [
    ...groups.flatMap(({ image }) => (image && !/^\.?\//.test(image) ? `import ${image}` : [])),
    ...packages,
    ...[...groupBy(commands, ({ program }) => nameOf(program))].map(
      ([program, all]) => `ask ${program} about ${plural(all.length, 'worker command')}`,
    ),
    ...(model && 'hubId' in model ? [`download the model ${model.hubId}`] : []),
    ...tasks.flatMap(fetched),
  ];
  return [...new Set(work)];
}

export const gapsOf = ({ tasks }: Preparation): string[] =>
  tasks.flatMap((task) => (task.kind === 'gap' ? `Not covered: ${task.what}.` : []));

export const titleOf = ({ allocation: { name, prepares = [] } }: Preparation): string =>
  `${name}, for ${abridged(prepares, 3).join(', ')}`;

export const indented = (lines: readonly string[]): string => lines.map((line) => `\n  ${line}`).join('');

export function describePreparations(preparations: readonly Preparation[]): string {
  const blocks = preparations.map((each) => `${titleOf(each)}:${indented([...workOf(each), ...gapsOf(each)])}`);
  return [
    ...blocks,
    `${plural(preparations.length, 'job')} without GPUs. What is already there is not fetched again.`,
  ].join('\n');
}

export function snapshotOf({ allocation, members }: Preparation, out: string): Snapshot {
  const files: Snapshot['files'] = ({ cluster, name, copies }) => {
    const preparation = preparationOf(members.map((member) => ({ ...member, copies })));
    return [{ path: `${cluster.name}/${name}.sbatch`, text: prepareScript(preparation) }, ...runtimeFiles()];
  };
  return { ...emptySnapshot(allocation, out, 'sbatch'), files };
}

export function requirePreparable(allocations: readonly Allocation[], via: Via): void {
  if (via === 'srtctl') {
    throw new Problem(
      'unsupported',
      'srtctl imports images and installs Dynamo by itself, so it would not use what --prepare fetches. ' +
        'Leave out --via srtctl. Or run `benchsmith prepare` first, for the weights, the data and the check of commands.',
    );
  }
  allocations.forEach(requireRoomToWait);
}

/** Submits the jobs that prepare these allocations. Returns nothing if it is interrupted. */
export async function submitPreparations(
  allocations: readonly Allocation[],
  options: Pick<DispatchOptions, 'jobName' | 'maxJobs'> & { readonly out: string },
): Promise<{ jobs: Job[]; after(allocation: Allocation): After[] } | undefined> {
  const { out, jobName, maxJobs } = options;
  const preparations = preparationsOf(allocations);
  for (const line of new Set(preparations.flatMap(gapsOf))) console.error(line);
  const waiting = preparations.map((each) => snapshotOf(each, out));
  const jobs: Job[] = [];
  try {
    for (const snapshot of waiting) fill(snapshot, 'sbatch');
    const given = { jobName, maxJobs, projectFlags: projectFlagsOf(out), overrides: {}, inFlight: [] };
    if (!(await dispatch(waiting, { ...given, via: 'sbatch', launched: (job) => jobs.push(job) }))) return undefined;
  } finally {
    waiting.forEach(discard);
  }
  const after = (allocation: Allocation): After[] =>
    jobs
      .filter((_, index) => preparations[index]!.allocation.prepares!.includes(allocation.name))
      .map((job) => ({ job, as: 'preparation' }));
  return { jobs, after };
}
