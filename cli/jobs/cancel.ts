import { findJobs } from './find-jobs.js';
import { rememberEnd } from './job.js';
import { cancelRun, needsSlurm, requestOf } from './requests.js';
import { call } from './slurm.js';
import { isLive } from './state.js';

export async function cancel(wanted: readonly string[], { out }: { out: string }): Promise<void> {
  const { found, trouble } = await findJobs(out, wanted);
  if (trouble && found.some(({ job }) => needsSlurm(job))) throw trouble;
  const live = found.filter(isLive);
  if (live.length === 0) return console.error('Nothing to cancel: every such job has ended.');
  const ids = live.flatMap(({ job }) => (requestOf(job) ? [] : job.id));
  if (ids.length > 0) await call('scancel', ids);
  for (const { job, state } of live) {
    if (requestOf(job)) cancelRun(job);
    // One that never started will write nothing itself.
    else if (state === 'pending') rememberEnd(job, 'CANCELLED');
    console.error(`Cancelled ${job.id} ${job.name}.`);
  }
}
