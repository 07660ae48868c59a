/** Submits snapshots, within a limit on jobs in flight, and follows them. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { plural } from '../table.js';
import { type After, stranded } from './saving/after.js';
import type { Canaries } from './saving/canaries.js';
import type { Job } from './job.js';
import { launch, type LaunchOptions } from './launchers.js';
import type { Sighting } from './observer.js';
import { Progress } from './progress.js';
import type { Retries } from './saving/retries.js';
import type { Rivals } from './rivals.js';
import { Siblings } from './saving/siblings.js';
import { discard, isHandedOver, type Snapshot } from './snapshot.js';
import { isLive } from './state.js';
import { Watch } from './watch.js';

export interface DispatchOptions extends Omit<LaunchOptions, 'after' | 'exclude'> {
  /** The jobs that an allocation's job waits for. */
  readonly after?: (allocation: Allocation) => readonly After[];
  /** Is told of each job in the place of stdout, which lists only jobs that measure. */
  readonly launched?: (job: Job) => void;
  readonly maxJobs?: number;
  readonly wait?: boolean;
  /** Earlier jobs that the work depends on. They count toward the limit and the verdict. */
  readonly inFlight: readonly Job[];
  /** Given when resuming. */
  readonly rivals?: Rivals;
  readonly canaries?: Canaries;
  readonly retries?: Retries;
  /** What to add to `cancel` or `status` for it to find this project. */
  readonly projectFlags: string;
}

const retryMs = 1000;
export const interruptions = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function sayWhatIsLeft(live: readonly Job[], waiting: readonly Snapshot[], projectFlags: string): void {
  if (live.length > 0) {
    console.error(`Still queued or running:\n${live.map(({ id, name }) => `  ${id} ${name}`).join('\n')}`);
    console.error(`To cancel: benchsmith cancel${projectFlags} ${live.map(({ id }) => id).join(' ')}`);
  }
  if (waiting.length > 0) {
    console.error(`Not submitted:\n${waiting.map(({ allocation }) => `  ${allocation.name}`).join('\n')}`);
    console.error('The same command with --resume submits only what is missing.');
  }
}

export function summarise(ended: readonly Sighting[], projectFlags: string, noun = 'job'): boolean {
  const bad = ended.filter(({ state }) => state !== 'passed');
  console.error(`${ended.length - bad.length} of ${plural(ended.length, noun)} passed.`);
  for (const { job, state } of bad)
    console.error(`  ${job.name}: ${state}. See: benchsmith logs${projectFlags} ${job.id}`);
  return bad.length === 0;
}

async function send(snapshot: Snapshot, options: DispatchOptions, siblings?: Siblings): Promise<Job> {
  const { allocation } = snapshot;
  const { canaries, retries } = options;
  const after = [...(options.after?.(allocation) ?? []), ...(canaries?.after(allocation) ?? [])];
  const toSlurm = (): Promise<Job> => launch(snapshot, { ...options, after, exclude: [...(retries?.badNodes ?? [])] });
  const job = await (siblings ? siblings.enlist(snapshot, toSlurm) : toSlurm());
  canaries?.note(allocation, job);
  retries?.note(snapshot, job);
  return job;
}

/** Takes each snapshot off `waiting` once Slurm has it. Returns whether all was well. */
export async function dispatch(waiting: Snapshot[], options: DispatchOptions): Promise<boolean> {
  const { maxJobs = Infinity, wait, projectFlags, rivals, canaries, retries } = options;
  const siblings = canaries || retries ? new Siblings() : undefined;
  const [watch, progress] = [new Watch([...options.inFlight]), new Progress()];
  const ended: Sighting[] = [];
  const awaited = new Set<string>();
  let interrupted = false;
  let finished = false;
  let unsent = 0;
  const interrupt = (): boolean => (interrupted = true);
  for (const signal of interruptions) process.once(signal, interrupt);
  try {
    while (!interrupted && (waiting.length > 0 || (wait && watch.live.length > 0))) {
      if (waiting[0] && watch.live.length < maxJobs) {
        progress.clear();
        const launchNext = (): Promise<Job> => send(waiting[0]!, options, siblings);
        const trying = rivals ? rivals.turn(waiting, launchNext) : launchNext().then((launched) => ({ launched }));
        const turn = await trying.catch((error: unknown) => {
          if (error instanceof Problem && error.code === stranded) return error;
          throw error;
        });
        if (turn instanceof Problem) {
          discard(waiting.shift()!);
          unsent++;
          console.error(turn.message);
        } else if ('launched' in turn) {
          waiting.shift();
          watch.add(turn.launched);
          console.error(`Submitted ${turn.launched.id} ${turn.launched.name}`);
          if (options.launched) options.launched(turn.launched);
          else console.log(turn.launched.folder);
        } else if ('leftTo' in turn) {
          for (const job of turn.leftTo) {
            watch.add(job);
            console.error(`Leaving points to ${job.id} ${job.name}, which another command submitted.`);
          }
        } else {
          if (!awaited.has(turn.waitFor)) console.error(`Waiting for ${turn.waitFor}`);
          awaited.add(turn.waitFor);
          await sleep(retryMs);
        }
      } else {
        const sightings = await watch.next();
        const over = sightings.filter((sighting) => !isLive(sighting));
        const counts = `${watch.live.length} in flight, ${ended.length + over.length} ended, ${waiting.length} to submit`;
        progress.show(sightings, counts);
        if (over.length > 0) progress.clear();
        for (const sighting of over) {
          ended.push(sighting);
          const again = await retries?.secondTry(sighting);
          if (again) waiting.unshift(again);
        }
      }
    }
    finished = !interrupted;
  } finally {
    for (const signal of interruptions) process.off(signal, interrupt);
    progress.clear();
    const left = waiting.filter((snapshot) => !isHandedOver(snapshot));
    if (!finished) sayWhatIsLeft(watch.live, left, projectFlags);
  }
  const counted = ended.filter(({ job }) => !retries?.isReplaced(job));
  const passed = finished && (!wait || summarise(counted, projectFlags));
  if (unsent > 0) console.error(`${plural(unsent, 'job')} could never have started, and did not go to Slurm.`);
  return passed && unsent === 0;
}
