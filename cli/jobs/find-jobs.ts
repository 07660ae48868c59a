import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { quote } from '../../generators/quote.js';
import { isJobOf, openHandover, recordJob } from './handover.js';
import { type Job, readIfSound, runFolderName, runStatusOf, submittedJob } from './job.js';
import { Observer, type Sighting } from './observer.js';
import type { SlurmJob } from './slurm.js';
import { readSubmission, snapshotsFolder, submissionFile } from './submission.js';

/** The folder that holds the generated one, where `./` paths start. */
export const projectOf = (out: string): string => dirname(resolve(out));

/** What to add to another command for it to find this project. */
export const projectFlagsOf = (out: string): string => (out === 'generated' ? '' : ` --out ${quote(out)}`);

export const runsOf = (out: string, { cluster }: Allocation): string => resolve(projectOf(out), cluster.paths.runs);

const entries = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** A home folder is often a link, and Slurm keeps a script's path as it was typed. */
const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

export const snapshotsIn = (runs: string): string[] => entries(join(runs, snapshotsFolder));

/** The jobs of `submit`. One in the queue whose id it never learnt is recorded on the way. */
export function submittedJobs(runs: string, queue: ReadonlyMap<string, SlurmJob>): Job[] {
  const snapshots = snapshotsIn(runs);
  // Notes are read first, since a running `submit` may replace one with its record at any moment.
  const open = snapshots.flatMap((snapshot) => {
    const handover = openHandover(snapshot);
    return handover ? { snapshot, handover } : [];
  });
  const jobs = snapshots.flatMap(
    (snapshot) =>
      readIfSound(join(snapshot, submissionFile), () => submittedJob(snapshot, readSubmission(snapshot))) ?? [],
  );
  const isRecorded = (found: SlurmJob): boolean => jobs.some(({ id }) => id === found.id);
  for (const { snapshot, handover } of open.sort((a, b) => b.handover.submittedAt - a.handover.submittedAt)) {
    if (jobs.some(({ submitted }) => submitted?.snapshot === snapshot)) continue;
    const found = [...queue.values()].find(
      (each) => isJobOf(snapshot, handover, each) && (handover.via === 'sbatch' || !isRecorded(each)),
    );
    if (found) jobs.push(recordJob(snapshot, handover, found.id));
  }
  return jobs;
}

function jobsIn(runs: string): Job[] {
  const submitted = submittedJobs(runs, new Map());
  // Where an id came round again, the folder now belongs to the later job.
  const known = new Map(submitted.sort((a, b) => a.since - b.since).map((job) => [job.folder, job]));
  const plain = entries(runs).flatMap((folder) => {
    const status = known.has(folder) ? undefined : runStatusOf({ folder });
    return status ? { id: status.jobId, name: status.name, since: status.startedAt, folder } : [];
  });
  return [...known.values(), ...plain];
}

/** Generated scripts that were given to plain sbatch, and have made no folder yet. */
function queuedScripts(out: string, allocations: readonly Allocation[], queue: Iterable<SlurmJob>): Job[] {
  const byScript = new Map(
    allocations.map((each) => [real(join(out, each.cluster.name, `${each.name}.sbatch`)), each]),
  );
  return [...queue].flatMap(({ id, script = '' }) => {
    const allocation = byScript.get(real(script));
    if (!allocation) return [];
    const folder = join(runsOf(out, allocation), runFolderName(id, allocation.name));
    return { id, name: allocation.name, since: Date.now() / 1000, folder, queued: allocation };
  });
}

/** The folders that the project's jobs write to. */
export const runsFoldersOf = (out: string, allocations = plannedIn(out)): Set<string> =>
  new Set([join(projectOf(out), 'runs'), ...allocations.map((each) => runsOf(out, each))]);

const plannedIn = (out: string): Allocation[] => readIfSound(join(out, planFile), parsePlan) ?? [];

/** The project's jobs that the ids, names or patterns choose, or all of them, oldest first. */
export async function findJobs(
  out: string,
  wanted: readonly string[],
): Promise<{ found: Sighting[]; trouble?: Problem }> {
  const allocations = plannedIn(out);
  const folders = runsFoldersOf(out, allocations);
  const noted = [...folders].filter((runs) => snapshotsIn(runs).some(openHandover));
  // Read before Slurm is asked, or a job submitted in between would look like one that it has forgotten.
  const before = [...folders].flatMap(jobsIn);
  const observer = new Observer();
  const queue = await observer.ask();
  const recovered = noted.flatMap((runs) => submittedJobs(runs, queue)).filter(({ id }) => queue.has(id));
  const latest = new Map([...before, ...recovered.sort((a, b) => a.since - b.since)].map((job) => [job.folder, job]));
  const recorded = [...latest.values()];
  const queued = queuedScripts(out, allocations, queue.values());
  const known = new Set(recorded.map(({ folder }) => folder));
  const all = [...recorded, ...queued.filter(({ folder }) => !known.has(folder))];
  all.sort((a, b) => a.since - b.since || Number(a.id) - Number(b.id));

  const chosen = new Set(wanted.length === 0 ? all : wanted.flatMap((word) => matching(all, word, [...folders])));
  const found = await observer.look(
    all.filter((job) => chosen.has(job)),
    true,
  );
  return { found, trouble: observer.trouble };
}

function matching(jobs: readonly Job[], word: string, folders: readonly string[]): Job[] {
  const matches = word === '' ? () => false : picomatch(word);
  const found = jobs.filter(
    ({ id, name, folder }) => id === word || matches(name) || basename(folder) === basename(word),
  );
  if (found.length > 0) return found;
  throw new Problem(
    'no-such-job',
    `No job in ${folders.join(' or ')} matches "${word}". \`benchsmith status\` lists them.`,
  );
}
