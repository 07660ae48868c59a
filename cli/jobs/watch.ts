import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from './job.js';
import { Observer, type Sighting } from './observer.js';
import { ending, isLive } from './state.js';

const lookEveryMs = 250;
/** A network file system may show a job's last write this long after Slurm shows its end. */
const lateFilesMs = 60_000;

/** Follows jobs to their ends, through a controller's outage too. */
export class Watch {
  readonly #observer = new Observer();
  readonly #completedAt = new Map<Job, number>();
  #warned = false;

  /** `live` is kept to the jobs that had not ended when last seen. */
  constructor(public live: Job[] = []) {}

  add(job: Job): void {
    this.live.push(job);
  }

  /** Waits a moment, then looks. */
  async next(): Promise<Sighting[]> {
    await sleep(lookEveryMs);
    return this.look();
  }

  /** Each live job as it is now. One that has ended is returned this once. */
  async look(): Promise<Sighting[]> {
    const sightings = (await this.#observer.look(this.live)).map((sighting) => this.#patient(sighting));
    const { trouble } = this.#observer;
    if (trouble && !this.#warned) console.error(`${trouble.message}\nStill waiting.`);
    this.#warned = trouble !== undefined;
    this.live = sightings.filter(isLive).map(({ job }) => job);
    return sightings;
  }

  #patient(sighting: Sighting): Sighting {
    const { job, state, slurmState } = sighting;
    if (state !== 'unknown') return sighting;
    const { trouble } = this.#observer;
    if (!slurmState && trouble && trouble.code !== 'missing-program') return { ...sighting, state: 'running' };
    if (slurmState !== 'COMPLETED') return sighting;
    if (!this.#completedAt.has(job)) this.#completedAt.set(job, Date.now());
    const waited = Date.now() - this.#completedAt.get(job)!;
    return waited < lateFilesMs ? { ...sighting, state: 'running', detail: ending } : sighting;
  }
}
