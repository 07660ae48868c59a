/** Keeps `submit --resume` from submitting a point that another command has submitted since it first looked. */
import { basename, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { findJobs, snapshotsIn } from './find-jobs.js';
import { isUnderWay } from './handover.js';
import type { Job } from './job.js';
import type { Sighting } from './observer.js';
import { reliedOn, remaining } from './resume.js';
import { cutDown, discard, type Snapshot } from './snapshot.js';
import { snapshotsFolder, type Via } from './submission.js';

/** What came of one try at launching the next snapshot. */
export type Turn = { readonly launched: Job } | { readonly leftTo: readonly Job[] } | { readonly waitFor: string };

const keyOf = ({ id, name }: Job): string => `${id} ${name}`;

/** The lock of a killed command lapses after this long. */
const staleLockMs = 15_000;
const otherSubmit = 'another submit in this project';

export class Rivals {
  readonly #counted: Set<string>;

  constructor(
    private readonly out: string,
    private readonly via: Via,
    earlier: readonly Sighting[],
  ) {
    this.#counted = new Set(earlier.map(({ job }) => keyOf(job)));
  }

  /** Under a lock, either takes other commands' points out of `waiting`, or finds none and calls `launch`. */
  async turn(waiting: Snapshot[], launch: () => Promise<Job>): Promise<Turn> {
    const { runs } = waiting[0]!;
    let isLost = false;
    const release = await lock(runs, {
      lockfilePath: join(runs, `${snapshotsFolder}.lock`),
      stale: staleLockMs,
      onCompromised: () => (isLost = true),
    }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ELOCKED') throw error;
    });
    if (!release) return { waitFor: otherSubmit };
    try {
      // Asked before Slurm is, so that a job which arrives in between is not missed by both.
      const arriving = snapshotsIn(runs).find(isUnderWay);
      if (arriving) return { waitFor: `${basename(arriving)}, which another submit is handing to Slurm` };
      const { found, trouble } = await findJobs(this.out, []);
      if (trouble) return { waitFor: `an answer from Slurm. ${trouble.message}` };
      const leftTo = this.#yield(waiting, found);
      if (leftTo.length > 0) return { leftTo };
      if (isLost) return { waitFor: otherSubmit };
      const launched = await launch();
      this.#counted.add(keyOf(launched));
      return { launched };
    } finally {
      if (!isLost) await release();
    }
  }

  /** Cuts the snapshots down, and returns the jobs that their points are left to. */
  #yield(waiting: Snapshot[], found: readonly Sighting[]): Job[] {
    // A new job counts as if it had yet to run: one that has already failed was still this round's attempt.
    const fresh = found
      .filter(({ job }) => !this.#counted.has(keyOf(job)))
      .map((sighting): Sighting => ({ ...sighting, state: 'pending', detail: '' }));
    for (const { job } of fresh) this.#counted.add(keyOf(job));
    const leftTo = new Set<Job>();
    const kept = waiting.flatMap((snapshot) => {
      const rivals = fresh.length > 0 ? reliedOn([snapshot.allocation], fresh) : [];
      if (rivals.length === 0) return snapshot;
      for (const { job } of rivals) leftTo.add(job);
      const [left] = remaining([snapshot.allocation], rivals);
      if (!left) discard(snapshot);
      return left ? cutDown(snapshot, left, this.via) : [];
    });
    waiting.splice(0, waiting.length, ...kept);
    return [...leftTo];
  }
}
