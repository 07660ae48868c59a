import { join } from 'node:path';
import {
  type Awaited,
  describeAwaited,
  downfallOf,
  type EndOf,
  unmet,
  whyStranded,
} from '../../results/runs/awaited.js';
import type { Job } from './job.js';
import { hasEnded, type SlurmJob } from './slurm.js';
import type { Evidence, Verdict } from './state.js';

export const endIn =
  (jobs: ReadonlyMap<string, SlurmJob>): EndOf =>
  ({ jobId }) => {
    const state = jobs.get(jobId)?.state;
    return state && hasEnded(state) ? state : undefined;
  };

/** For a job that has not started: what it waits for, or why it never will. */
export function waitingVerdict(
  { id, submitted }: Job,
  slurm: Evidence['slurm'],
  jobs: ReadonlyMap<string, SlurmJob>,
): Verdict | undefined {
  const after = submitted?.record.after;
  if (!after) return undefined;
  const [runs, endOf] = [join(submitted.snapshot, '../..'), endIn(jobs)];
  if (slurm?.state === 'PENDING') {
    // Slurm gives only one of its reasons, which may be another, such as a partition that is down.
    const holdsIt = (awaited: Awaited): boolean =>
      slurm.reason?.startsWith('Dependency') || (jobs.has(awaited.jobId) && !endOf(awaited));
    if (slurm.reason?.startsWith('JobHeld')) return undefined;
    const left = unmet(runs, after, endOf).filter((awaited) => awaited.jobId !== id && holdsIt(awaited));
    const detail = `waiting for ${left.map(describeAwaited).join(', and ')}`;
    return left.length > 0 ? { state: 'pending', detail } : undefined;
  }
  if (slurm && slurm.state !== 'CANCELLED') return undefined;
  // A canary that could not release its followers takes them with it, however late it fails.
  const late = slurm?.reason?.startsWith('DependencyNever') ? after.map((each) => downfallOf(runs, each, endOf)) : [];
  const why = whyStranded(runs, after, endOf, id) ?? late.find(Boolean);
  return why ? { state: 'cancelled', detail: `It never started: ${why}` } : undefined;
}
