/** Runs stages on servers that are already up, one allocation after another. */
import type { Allocation } from '../../../dsl/schema/allocation.js';
import type { ProjectOptions } from '../../options.js';
import { type Choice, choose } from '../choice/choose.js';
import { interruptions, sayWhatIsLeft, summarise } from '../dispatch.js';
import { findJobs, projectFlagsOf, projectOf } from '../find-jobs.js';
import { heldServers } from './held-servers.js';
import type { Job } from '../job.js';
import type { Sighting } from '../observer.js';
import { type Overrides, recordOf } from '../overrides.js';
import { Progress } from '../progress.js';
import { cancelRun } from '../requests.js';
import { requireRerun } from '../choice/rerun-of.js';
import { asCollected, reliedOn, remaining } from '../resume.js';
import type { Servers } from './servers.js';
import { discard, emptySnapshot, fill, requireInputs, type Snapshot } from '../snapshot.js';
import { isLive } from '../state.js';
import { usersServer } from './users-server.js';
import { Watch } from '../watch.js';

export interface RunOptions extends Overrides, ProjectOptions {
  /** One of these two is given. */
  readonly on?: string;
  readonly url?: string;
  readonly resume?: boolean;
}

/** Takes each snapshot off `waiting` as its run starts. An interruption cancels that run, and waits for it to stop. */
async function inTurn(waiting: Snapshot[], inFlight: Job[], servers: Servers, options: RunOptions): Promise<boolean> {
  const [watch, progress] = [new Watch(inFlight), new Progress()];
  const ended: Sighting[] = [];
  let current: Job | undefined;
  let interrupted = false;
  const interrupt = (): void => {
    interrupted = true;
    if (current) cancelRun(current);
  };
  const isBusy = (): boolean => watch.live.some((job) => job === current);
  for (const signal of interruptions) process.once(signal, interrupt);
  try {
    while (isBusy() || (!interrupted && waiting.length + watch.live.length > 0)) {
      if (waiting[0] && !isBusy()) {
        progress.clear();
        watch.add((current = servers.start(waiting[0], recordOf(options))));
        waiting.shift();
        console.log(current.folder);
      }
      const sightings = await watch.next();
      ended.push(...sightings.filter((sighting) => !isLive(sighting)));
      progress.show(sightings, `${ended.length} ended, ${waiting.length} to come`);
    }
  } finally {
    for (const signal of interruptions) process.off(signal, interrupt);
    progress.clear();
    sayWhatIsLeft(watch.live, waiting, projectFlagsOf(options.out));
  }
  return summarise(ended, projectFlagsOf(options.out), 'run') && !interrupted;
}

async function stillToRun(chosen: readonly Allocation[], { out, url }: RunOptions): Promise<[Allocation[], Job[]]> {
  const { found, trouble } = await findJobs(out, []);
  // No job of Slurm's measures a server of the user's.
  if (trouble && url === undefined) throw trouble;
  const earlier = await asCollected(found);
  return [remaining(chosen, earlier), reliedOn(chosen, earlier).map(({ job }) => job)];
}

/** Returns whether every run passed. */
export async function run(patterns: readonly string[], options: RunOptions): Promise<boolean> {
  const { on, url, out, resume } = options;
  const [choice, servers]: [Choice, Servers] = await Promise.all([
    choose(patterns, options),
    url === undefined ? heldServers(on!, out) : usersServer(url, out),
  ]);
  const chosen = choice.allocations.flatMap((each) => servers.adapted(each, choice));
  requireRerun(chosen, options.rerunOf);
  const [left, inFlight] = resume ? await stillToRun(chosen, options) : [chosen, []];
  if (left.length === 0) console.error('Nothing to run: every point has passed, or is in a job that has not ended.');
  if (left.length + inFlight.length === 0) return true;
  for (const allocation of left) requireInputs(allocation, projectOf(out));
  const waiting = (await servers.prepare(left)).map((allocation) => emptySnapshot(allocation, out, 'run'));
  try {
    for (const snapshot of waiting) fill(snapshot, 'run');
    return await inTurn(waiting, inFlight, servers, options);
  } finally {
    waiting.forEach(discard);
  }
}
