import { dirname, join, relative } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import { textTable } from '../table.js';
import { findJobs } from './find-jobs.js';
import { describeTimeLeft, timeLeft } from './holding/holder.js';
import type { Sighting } from './observer.js';
import { clock } from './progress.js';
import { needsSlurm } from './requests.js';
import { isWithoutSlurm } from './slurm.js';
import { holdIn, isLive } from './state.js';

function secondsOf({ status, state }: Sighting): number | undefined {
  const end = status?.endedAt ?? (state === 'running' ? Date.now() / 1000 : undefined);
  return status && end !== undefined ? end - status.startedAt : undefined;
}

/** The folder of each profile that was taken. */
function profilesOf({ job, points }: Sighting): string[] {
  const records = points.flatMap(({ status, file }) =>
    status === 'passed' && file?.endsWith('/profile.json') ? file : [],
  );
  return records.map((file) => join(job.folder, 'logs', dirname(file)));
}

function row(sighting: Sighting): string[] {
  const { job, state, detail, points } = sighting;
  const passed = points.filter((point) => point.status === 'passed').length;
  const seconds = secondsOf(sighting);
  const profiles = profilesOf(sighting).map((folder) => `Profile: ${relative('', folder)}`);
  const count = points.length > 0 ? `${passed}/${points.length}` : '';
  const hold = holdIn(sighting);
  const told = hold ? `${describeTimeLeft(hold)}; ${detail}` : detail;
  return [
    job.id,
    job.name,
    state,
    count,
    seconds === undefined ? '' : clock(seconds),
    [told, ...profiles].join(' ').trim(),
  ];
}

function holdFields(sighting: Sighting): object | undefined {
  const hold = holdIn(sighting);
  return hold && { endpoint: hold.endpoint, ...timeLeft(hold), run: hold.run };
}

/** With nothing named, it shows the live jobs and the latest of each allocation. */
export async function showStatus(
  wanted: readonly string[],
  { out, json }: { out: string; json?: boolean },
): Promise<void> {
  const { found, trouble } = await findJobs(out, wanted);
  // Only Slurm knows of a script that waits after plain sbatch, so its silence matters even with no job found.
  const matters = found.length > 0 ? found.some(({ job }) => needsSlurm(job)) : trouble && !isWithoutSlurm(trouble);
  if (trouble && matters) console.error(`${trouble.message}\nShowing only what the jobs have written.`);
  // A job of `serve` has the name of the runs on it.
  const keyOf = ({ job, status }: Sighting): string => `${job.name} ${!!status?.hold && status.points.length === 0}`;
  const latest = new Set([...groupBy(found, keyOf).values()].map((runs) => runs.at(-1)));
  const shown = wanted.length > 0 ? found : found.filter((each) => isLive(each) || latest.has(each));
  if (json) {
    const described = shown.map(({ job: { id, name, folder }, state, detail, slurmState, points, status }, index) => ({
      jobId: id,
      name,
      state,
      detail,
      slurmState,
      folder,
      points,
      failure: status?.failure,
      hold: holdFields(shown[index]!),
    }));
    console.log(JSON.stringify(described, null, 2));
  } else if (shown.length === 0) {
    console.error('This project has no jobs yet. `benchsmith submit` starts some.');
  } else {
    console.log(textTable(['Job', 'Name', 'State', 'Passed', 'Time', 'Detail'], shown.map(row)));
  }
}
