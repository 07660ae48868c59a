import type { Allocation } from '../../../dsl/schema/allocation.js';
import type { Choice } from '../choice/choose.js';
import type { Job } from '../job.js';
import type { Snapshot } from '../snapshot.js';
import type { Submission } from '../submission.js';

/** Servers that `run` did not start. */
export interface Servers {
  /** The allocation as it will run on them. Throws if it cannot. */
  adapted(allocation: Allocation, choice: Choice): readonly Allocation[];
  /** Returns once these can start, with anything that was learnt of the servers. */
  prepare(allocations: readonly Allocation[]): Promise<readonly Allocation[]>;
  start(snapshot: Snapshot, overrides: Submission['overrides']): Job;
}
