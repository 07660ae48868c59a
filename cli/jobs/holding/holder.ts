/** The job that holds servers, as the commands that use it see it. */
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import type { Hold } from '../../../dsl/schema/run-status.js';
import { sha256 } from '../../../dsl/sha256.js';
import { quote } from '../../../generators/quote.js';
import { runtimeFiles } from '../../../generators/runtime.js';
import { findJobs, projectFlagsOf } from '../find-jobs.js';
import { allocationIn, type Job, runStatusOf } from '../job.js';
import type { Sighting } from '../observer.js';
import { clock, Progress } from '../progress.js';
import { holdIn, isLive } from '../state.js';
import { Watch } from '../watch.js';

export interface Holder {
  readonly sighting: Sighting;
  readonly allocation: Allocation;
}

/** Seconds until the hold is over, and until it ends for want of use. The second is left out during a run. */
export function timeLeft({ until, idleSince, idleSeconds }: Hold): { secondsLeft: number; idleSecondsLeft?: number } {
  const left = (end: number): number => Math.max(0, Math.round(Math.min(end, until) - Date.now() / 1000));
  return { secondsLeft: left(until), idleSecondsLeft: idleSince && left(idleSince + idleSeconds) };
}

export function describeTimeLeft(hold: Hold): string {
  const { secondsLeft, idleSecondsLeft = secondsLeft } = timeLeft(hold);
  return `${clock(secondsLeft)} left${idleSecondsLeft < secondsLeft ? `, or ${clock(idleSecondsLeft)} if idle` : ''}`;
}

/** What a run must repeat to ask for the same servers. */
export function setFlagsOf({ submitted }: Job): string {
  const given = submitted?.record.overrides.set;
  return Array.isArray(given) ? given.map((each) => ` --set ${quote(each)}`).join('') : '';
}

function hasEnded({ job, state, detail }: Sighting, out: string): Problem {
  const see = `See \`benchsmith logs${projectFlagsOf(out)} ${job.id}\`. \`benchsmith serve\` starts new ones.`;
  const cause = detail && ` ${detail.replace(/\.?$/, '.')}`;
  return new Problem('not-held', `Job ${job.id} has ended as ${state}, and holds no servers.${cause} ${see}`);
}

/** The one live job that the id, name or folder chooses among those that hold servers, or will. */
export async function findHolder(word: string, out: string): Promise<Holder> {
  const { found, trouble } = await findJobs(out, [word]);
  const holders = found.flatMap((sighting) => {
    const { status, job } = sighting;
    const allocation = allocationIn(status && job.folder) ?? allocationIn(job.submitted?.snapshot);
    return allocation?.hold ? { sighting, allocation } : [];
  });
  const live = holders.filter(({ sighting }) => isLive(sighting));
  if (live.length === 1) return live[0]!;
  if (live.length > 1) {
    const ids = live.map(({ sighting }) => sighting.job.id).join(', ');
    throw new Problem('several-jobs', `"${word}" could mean the jobs ${ids}. Give --on one id.`);
  }
  if (holders.length > 0) throw trouble ?? hasEnded(holders.at(-1)!.sighting, out);
  const remedy = 'Start one that does with `benchsmith serve`, or `submit --hold-on-failure`.';
  throw new Problem('not-held', `${found.at(-1)!.job.id} is no job that holds servers. ${remedy}`);
}

/** Shows the job's progress until it holds its servers. Throws if it ends first. */
export async function awaitHold(job: Job, out: string): Promise<Hold> {
  const [watch, progress] = [new Watch([job]), new Progress()];
  try {
    for (;;) {
      const sighting = (await watch.next())[0]!;
      progress.show([sighting], 'waiting for the servers');
      const hold = holdIn(sighting);
      if (hold) return hold;
      if (!isLive(sighting)) throw hasEnded(sighting, out);
    }
  } finally {
    progress.clear();
  }
}

/** A run's script is written for this version's library, and runs in the job's. */
export function requireSameLibrary(job: Job): void {
  const hashes = runStatusOf(job)?.files ?? {};
  if (runtimeFiles().every(({ path, text }) => hashes[path] === sha256(text))) return;
  throw new Problem(
    'other-version',
    `Another version of benchsmith started job ${job.id}. Use that version, or cancel the job and serve again.`,
  );
}
