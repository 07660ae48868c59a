import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { type Job, readIfSound, runFolderName, runStatusOf, submittedJob } from './job.js';
import { Observer, type Sighting } from './observer.js';
import type { SlurmJob } from './slurm.js';
import { readSubmission, snapshotsFolder, submissionFile } from './submission.js';

/** The folder that holds the generated one, where `./` paths start. */
export const projectOf = (out: string): string => dirname(resolve(out));

export const runsOf = (out: string, { cluster }: Allocation): string => resolve(projectOf(out), cluster.paths.runs);

const entries = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** A home folder is often a link, and Slurm keeps a script's path as it was typed. */
const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));

function jobsIn(runs: string): Job[] {
  const submitted = entries(join(runs, snapshotsFolder)).flatMap(
    (snapshot) =>
      readIfSound(join(snapshot, submissionFile), () => submittedJob(snapshot, readSubmission(snapshot))) ?? [],
  );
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

/** The project's jobs that the ids, names or patterns choose, or all of them, oldest first. */
export async function findJobs(
  out: string,
  wanted: readonly string[],
): Promise<{ found: Sighting[]; trouble?: Problem }> {
  const allocations = readIfSound(join(out, planFile), parsePlan) ?? [];
  const folders = new Set([join(projectOf(out), 'runs'), ...allocations.map((each) => runsOf(out, each))]);
  const recorded = [...folders].flatMap(jobsIn);
  const observer = new Observer();
  const queued = queuedScripts(out, allocations, (await observer.ask()).values());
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
