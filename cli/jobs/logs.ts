import { createReadStream, existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { Problem } from '../../dsl/problem.js';
import { findJobs } from './find-jobs.js';
import type { Job } from './job.js';
import { isLive } from './state.js';
import { Watch } from './watch.js';

const logNames = ({ folder }: Job): string[] =>
  globSync('*.out', { cwd: join(folder, 'logs') })
    .map((file) => basename(file, '.out'))
    .sort();

/** The job's own log, or a process's by its name or a part of it. Slurm's output also has Slurm's own errors. */
function logFile(job: Job, part: string | undefined): string | undefined {
  if (part === undefined)
    return [job.submitted?.output, join(job.folder, 'job.log')].find((file) => file && existsSync(file));
  const names = logNames(job);
  const found = names.includes(part) ? [part] : names.filter((name) => name.includes(part));
  if (found.length > 1) throw new Problem('no-such-log', `"${part}" could mean ${found.join(', ')}. Name one.`);
  return found[0] && join(job.folder, 'logs', `${found[0]}.out`);
}

function missingLog(job: Job, part: string | undefined, live: boolean): Problem {
  const names = logNames(job);
  const others = part !== undefined && names.length > 0 ? ` It has logs of ${names.join(', ')}.` : '';
  const lacks = `Job ${job.id} has no log${part === undefined ? '' : ` of "${part}"`}`;
  return new Problem('no-such-log', live ? `${lacks} yet.${others} Add -f to wait for it.` : `${lacks}.${others}`);
}

/** Opens the file anew each time, which is what makes a network file system show new bytes. Returns the new offset. */
async function printFrom(file: string, start: number): Promise<number> {
  const bytes = createReadStream(file, { start });
  for await (const chunk of bytes) process.stdout.write(chunk as Buffer);
  return start + bytes.bytesRead;
}

export async function showLogs(
  wanted: string | undefined,
  part: string | undefined,
  { out, follow }: { out: string; follow?: boolean },
): Promise<void> {
  const latest = (await findJobs(out, wanted === undefined ? [] : [wanted])).found.at(-1);
  if (!latest) throw new Problem('no-such-job', 'This project has no jobs yet. `benchsmith submit` starts some.');
  const { job } = latest;
  const watch = new Watch(follow && isLive(latest) ? [job] : []);
  let file: string | undefined;
  let offset = 0;
  let last = latest;
  for (;;) {
    file ??= logFile(job, part);
    if (file) offset = await printFrom(file, offset);
    if (watch.live.length === 0 || process.stdout.errored) break;
    [last = latest] = await watch.next();
  }
  if (!file && job.submitted?.record.after) {
    const { state, detail, status } = last;
    // Why it never started is all that there is to show.
    if (state === 'cancelled' && !status) return console.log(detail);
    if (state === 'pending' && detail) console.error(`Job ${job.id} is pending: ${detail}`);
  }
  if (!file) throw missingLog(job, part, !follow && isLive(latest));
}
