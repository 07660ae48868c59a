import { Problem } from '../../dsl/problem.js';
import type { RunStatus } from '../../dsl/schema/run-status.js';
import { isSameJob, type Job, pointsUnderSrtctl, rememberEnd, runStatusOf } from './job.js';
import { needsSlurm, requestOf, sightingOfRun } from './requests.js';
import { hasEnded, history, queue, type SlurmJob } from './slurm.js';
import { type Evidence, type Sighting, verdictOf } from './state.js';
import { waitingVerdict } from './waiting.js';

export type { Sighting };

const [shortestPauseMs, longestPauseMs] = [1000, 30_000];

/** Looks at jobs as often as wanted, while asking the shared controller less and less often. */
export class Observer {
  /** Why Slurm gave no answer to the last request, if it gave none. */
  trouble: Problem | undefined;
  #queue = new Map<string, SlurmJob>();
  #askedAt = -Infinity;
  #changedAt = Date.now();
  /** Jobs that the last request was made for, and those that accounting has been asked about. */
  #covered = new Set<Job>();
  readonly #accounted = new Map<Job, SlurmJob | undefined>();

  /** Asks the controller now. */
  async ask(): Promise<ReadonlyMap<string, SlurmJob>> {
    try {
      this.#queue = await queue();
      this.trouble = undefined;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.trouble = error;
    }
    this.#askedAt = Date.now();
    return this.#queue;
  }

  /** `answered` says that `ask` has been called since these jobs were submitted. */
  async look(jobs: readonly Job[], answered = false): Promise<Sighting[]> {
    const isNew = jobs.some((job) => !this.#covered.has(job));
    if (isNew) this.#changedAt = Date.now();
    if (!answered && jobs.some(needsSlurm) && (isNew || this.#isDue(jobs))) await this.ask();
    this.#covered = new Set(jobs);

    const own = jobs.filter((job) => !requestOf(job));
    const statuses = new Map(own.map((job) => [job, runStatusOf(job)]));
    const hasVerdict = (job: Job): boolean => (statuses.get(job)?.state ?? 'running') !== 'running';
    await this.#account(own.filter((job) => !hasVerdict(job) && !this.#slurmOn(job) && !this.#accounted.has(job)));
    const answer = this.trouble ? undefined : this.#queue;
    return jobs.map((job) => (requestOf(job) ? sightingOfRun(job, answer) : this.#sighting(job, statuses.get(job))));
  }

  /** A job that has started or concluded has news that Slurm will soon confirm. Otherwise the pause grows. */
  #isDue(jobs: readonly Job[]): boolean {
    const stateOf = (job: Job): string => this.#queued(job)?.state ?? 'COMPLETED';
    const hasNews = jobs.some((job) => {
      const status = hasEnded(stateOf(job)) ? undefined : runStatusOf(job);
      if (status?.state === 'running') return stateOf(job) === 'PENDING';
      return status !== undefined && Date.now() / 1000 - (status.endedAt ?? 0) < 10;
    });
    const pause = hasNews ? 0 : Math.min((Date.now() - this.#changedAt) / 5, longestPauseMs);
    return Date.now() - this.#askedAt >= Math.max(pause, shortestPauseMs);
  }

  /** A job writes its own verdict, so `sacct` is needed only for one that was killed outright and since forgotten. */
  async #account(jobs: readonly Job[]): Promise<void> {
    if (this.trouble) return;
    const found = await history(jobs.map(({ id }) => id));
    for (const job of jobs) {
      const entry = found.get(job.id);
      // The controller has forgotten it, so an entry that still says RUNNING is out of date.
      this.#accounted.set(job, entry && isSameJob(job, entry) && hasEnded(entry.state) ? entry : undefined);
    }
  }

  #queued(job: Job): SlurmJob | undefined {
    const found = this.#queue.get(job.id);
    return found && isSameJob(job, found) ? found : undefined;
  }

  #slurmOn(job: Job): Evidence['slurm'] {
    const remembered = job.submitted?.record.endState;
    return this.#queued(job) ?? (remembered ? { state: remembered } : this.#accounted.get(job));
  }

  #sighting(job: Job, found: RunStatus | undefined): Sighting {
    const slurm = this.#slurmOn(job);
    // Until a job starts, whatever is in its folder was left by an earlier one with the same id.
    const isStarting = slurm?.state === 'RUNNING' && (found?.endedAt ?? Infinity) < job.since;
    const status = slurm?.state === 'PENDING' || isStarting ? undefined : found;
    if (slurm && hasEnded(slurm.state)) rememberEnd(job, slurm.state);
    const srtctlPoints = job.submitted?.record.via === 'srtctl' ? pointsUnderSrtctl(job) : undefined;
    const verdict = (!status && waitingVerdict(job, slurm, this.#queue)) || verdictOf({ slurm, status, srtctlPoints });
    const unheard = verdict.state === 'unknown' && !slurm && this.trouble && { detail: 'Slurm did not answer.' };
    const points = srtctlPoints ?? status?.points ?? [];
    return { job, ...verdict, ...unheard, slurmState: slurm?.state, status, points };
  }
}
