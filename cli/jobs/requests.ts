/** A run is asked for by a numbered link to its script. Making the link claims the number, and files beside it say the rest. */
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { argumentsOf, outputIn } from './handover.js';
import { type Job, runFolderName, runStatusOf, submittedJob } from './job.js';
import { hasEnded, type SlurmJob } from './slurm.js';
import { ending, ownVerdict, type Sighting, type Verdict } from './state.js';
import { type Submission, writeSubmission } from './submission.js';

/** A listing shows what another machine has just written, where a lookup may not. */
const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

export const requestsIn = (folder: string): number => namesIn(folder).filter((name) => /^\d+$/.test(name)).length;

/** Returns the link. */
export function addRequest(folder: string, file: string): string {
  for (let number = requestsIn(folder) + 1; ; number++) {
    try {
      symlinkSync(file, join(folder, String(number)));
      return join(folder, String(number));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

/** `folder` is the run's snapshot. */
export function recordRun(
  folder: string,
  request: string,
  own: Pick<Submission, 'jobId' | 'name' | 'jobName' | 'overrides' | 'process'>,
): Job {
  const places = { folder: runFolderName(own.jobId, own.name), output: outputIn(folder, 'run.out') };
  const submittedAt = Date.now() / 1000;
  const record = {
    ...own,
    ...places,
    via: 'run' as const,
    submittedAt,
    request: relative(join(folder, '../..'), request),
  };
  writeSubmission(folder, record);
  return submittedJob(folder, record);
}

/** Nothing, for a job of Slurm's own. */
export function requestOf({ submitted }: Job): string | undefined {
  return submitted?.record.request && join(submitted.snapshot, '../..', submitted.record.request);
}

export const needsSlurm = ({ submitted }: Job): boolean => !submitted?.record.process;

export function cancelRun(job: Job): void {
  writeFileSync(`${requestOf(job)}.cancel`, '');
}

/** Why nothing will run it any further, if that is so. `queue` is left out when Slurm gave no answer. */
function abandonment(job: Job, request: string, queue?: ReadonlyMap<string, SlurmJob>): string | undefined {
  const { process, jobName } = job.submitted!.record;
  const noVerdict = `It ended with no verdict. See ${job.submitted!.output}.`;
  if (process) {
    const isGone = process.host === hostname() && !argumentsOf(String(process.pid)).includes(job.id);
    return isGone ? noVerdict : undefined;
  }
  if (namesIn(dirname(request)).includes(`${basename(request)}.done`)) return noVerdict;
  const id = job.id.split('.')[0]!;
  const [status, found] = [runStatusOf({ folder: join(request, '../..') }), queue?.get(id)];
  if (status && status.state !== 'running') return `Job ${id} ended first. ${ownVerdict(status).detail}`;
  return queue && (found?.name !== jobName || hasEnded(found.state)) ? `Job ${id} ended first.` : undefined;
}

export function sightingOfRun(job: Job, queue?: ReadonlyMap<string, SlurmJob>): Sighting {
  const request = requestOf(job)!;
  // Asked first, so that a run which concludes in between is not taken for an abandoned one.
  const abandoned = abandonment(job, request, queue);
  const status = runStatusOf(job);
  const verdict = (): Verdict => {
    if (status && status.state !== 'running') return ownVerdict(status);
    const isCancelled = existsSync(`${request}.cancel`);
    if (isCancelled && !status) return { state: 'cancelled', detail: 'It never started.' };
    if (abandoned) return { state: 'failed', detail: abandoned };
    if (!status) return { state: 'pending', detail: needsSlurm(job) ? 'waiting for its turn' : '' };
    return { state: 'running', detail: isCancelled ? ending : status.phases.at(-1)!.name };
  };
  return { job, ...verdict(), status, points: status?.points ?? [] };
}
