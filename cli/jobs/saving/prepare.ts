import { join } from 'node:path';
import { launchOf } from '../../../dsl/assembly/launch-of.js';
import type { Preparation } from '../../../dsl/preparation/preparation.js';
import { Problem, Unsupported } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { type ChoiceOptions, choose } from '../choice/choose.js';
import { interruptions, summarise } from '../dispatch.js';
import { projectFlagsOf, projectOf } from '../find-jobs.js';
import { type Job, readIfSound, rememberEnd } from '../job.js';
import { launch } from '../launchers.js';
import type { Sighting } from '../observer.js';
import { describePreparations, gapsOf, indented, preparationsOf, snapshotOf, titleOf } from './preparations.js';
import { Progress } from '../progress.js';
import { call } from '../slurm.js';
import { describeSlurmVariables } from '../slurm-variables.js';
import { discard, fill, requireInputs } from '../snapshot.js';
import { isLive } from '../state.js';
import { requireOneCluster, requireSite } from '../submit.js';
import { Watch } from '../watch.js';

function hasScript(allocation: Allocation): boolean {
  try {
    launchOf(allocation);
    return true;
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    console.error(`${allocation.name} is left out, since it has no sbatch script: ${error.message}`);
    return false;
  }
}

function reportOn(preparation: Preparation, { job, state, detail, status }: Sighting): string {
  const notes = readIfSound(join(job.folder, 'logs/prepared.txt'), (text) => text.split('\n').filter(Boolean)) ?? [];
  // A job that got to its end has noted each cause.
  const ending = state === 'passed' || status?.unready ? [] : [detail];
  return `${job.id} ${titleOf(preparation)}: ${state}${indented([...new Set(notes), ...ending, ...gapsOf(preparation)])}`;
}

/** Nothing else waits for these jobs, so they end with the command. Each removes its own unfinished files. */
async function cancelAll(jobs: readonly Job[], sightings: ReadonlyMap<Job, Sighting>): Promise<void> {
  if (jobs.length === 0) return;
  const ids = jobs.map(({ id }) => id);
  await call('scancel', ids);
  for (const job of jobs) if (!sightings.get(job)?.status) rememberEnd(job, 'CANCELLED');
  console.error(`Cancelled ${ids.join(', ')}. What was finished is kept for the next \`benchsmith prepare\`.`);
}

/** Each job's last sighting, in order, or nothing after an interruption. */
async function runAll(preparations: readonly Preparation[], out: string): Promise<Sighting[] | undefined> {
  const snapshots = preparations.map((each) => snapshotOf(each, out));
  const [watch, progress] = [new Watch(), new Progress()];
  const sightings = new Map<Job, Sighting>();
  let interrupted = false;
  const interrupt = (): boolean => (interrupted = true);
  for (const signal of interruptions) process.once(signal, interrupt);
  try {
    for (const snapshot of snapshots) {
      if (interrupted) break;
      fill(snapshot, 'sbatch');
      const job = await launch(snapshot, { via: 'sbatch', overrides: {} });
      watch.add(job);
      console.error(`Submitted ${job.id} ${job.name}`);
    }
    while (!interrupted && watch.live.length > 0) {
      const seen = await watch.next();
      for (const sighting of seen) sightings.set(sighting.job, sighting);
      progress.show(seen, `${seen.filter(isLive).length} of ${snapshots.length} in flight`);
    }
  } finally {
    progress.clear();
    snapshots.forEach(discard);
    await cancelAll(watch.live, sightings);
    for (const signal of interruptions) process.off(signal, interrupt);
  }
  return interrupted ? undefined : [...sightings.values()];
}

/** Returns whether everything was fetched, and no command was refused. */
export async function prepare(patterns: readonly string[], options: ChoiceOptions): Promise<boolean> {
  const { out, dryRun } = options;
  const allocations = (await choose(patterns, options)).allocations.filter(hasScript);
  if (allocations.length === 0)
    throw new Problem('unsupported', 'Only srtctl can run these, and it fetches for itself.');
  const preparations = preparationsOf(allocations);
  if (dryRun) {
    console.log(describePreparations(preparations));
    requireSite(allocations, dryRun);
    return true;
  }
  requireOneCluster(allocations);
  requireSite(allocations);
  for (const allocation of allocations) requireInputs(allocation, projectOf(out));
  for (const line of describeSlurmVariables(preparations.map(({ allocation }) => allocation))) console.error(line);

  const ended = await runAll(preparations, out);
  if (!ended) return false;
  console.log(ended.map((sighting, index) => reportOn(preparations[index]!, sighting)).join('\n'));
  return summarise(ended, projectFlagsOf(out));
}
