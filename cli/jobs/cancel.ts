import { findJobs } from './find-jobs.js';
import { rememberEnd } from './job.js';
import { call } from './slurm.js';
import { isLive } from './state.js';

export async function cancel(wanted: readonly string[], { out }: { out: string }): Promise<void> {
  const { found, trouble } = await findJobs(out, wanted);
  if (trouble) throw trouble;
  const live = found.filter(isLive);
  if (live.length === 0) return console.error('Nothing to cancel: every such job has ended.');
  await call(
    'scancel',
    live.map(({ job }) => job.id),
  );
  for (const { job, state } of live) {
    // One that never started will write nothing itself.
    if (state === 'pending') rememberEnd(job, 'CANCELLED');
    console.error(`Cancelled ${job.id} ${job.name}.`);
  }
}
