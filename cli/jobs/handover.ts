/** A note in a snapshot from just before Slurm is given it until its job's id is recorded, so that no job is lost. */
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { z } from 'zod';
import { parse } from '../../dsl/schema/parse.js';
import { parseVersioned } from '../../dsl/stored-plan.js';
import { replaceFile } from '../replace-files.js';
import { type Job, readIfSound, runFolderName, submittedJob } from './job.js';
import type { SlurmJob } from './slurm.js';
import { submissionFile, submissionSchema, writeSubmission } from './submission.js';

export const handoverFile = 'handover.json';

const handoverSchema = submissionSchema.omit({ jobId: true, folder: true, endState: true }).extend({
  /** Where `sbatch` or `srtctl` was started, until it is seen to end. It outlives a killed `submit`. */
  launchingOn: z.string().optional(),
});

export type Handover = z.infer<typeof handoverSchema>;

/** How long a launcher may take to reach Slurm, and how long one on another login node is waited for. */
const [longestLaunchSeconds, unseenLaunchSeconds] = [900, 120];
const clockSkewSeconds = 60;

export function writeHandover(snapshot: string, handover: Handover): void {
  replaceFile(join(snapshot, handoverFile), `${JSON.stringify(handover, null, 2)}\n`);
}

export function removeHandover(snapshot: string): void {
  rmSync(join(snapshot, handoverFile), { force: true });
}

/** The note of a snapshot whose job, if it has one, is not recorded. */
export function openHandover(snapshot: string): Handover | undefined {
  if (existsSync(join(snapshot, submissionFile))) return undefined;
  return readIfSound(join(snapshot, handoverFile), (text, file) =>
    parse(handoverSchema, parseVersioned(text, file, 1), 'handover', { file }),
  );
}

export function argumentsOf(pid: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
  } catch {
    // It has ended.
    return [];
  }
}

/** A script or recipe is two folders down. */
const isFileOf = (snapshot: string, path: string): boolean =>
  /\.(sbatch|yaml)$/.test(path) && basename(dirname(dirname(path))) === basename(snapshot);

/** Whether the snapshot's job may still be on its way to Slurm. */
export function isUnderWay(snapshot: string): boolean {
  const handover = openHandover(snapshot);
  if (!handover?.launchingOn) return false;
  const age = Date.now() / 1000 - handover.submittedAt;
  if (handover.launchingOn !== hostname()) return age < unseenLaunchSeconds;
  const running = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return age < longestLaunchSeconds && running.flatMap(argumentsOf).some((word) => isFileOf(snapshot, word));
}

/** srtctl submits a temporary script, so its job is known only by its name and time. */
export function isJobOf(snapshot: string, { via, jobName, submittedAt }: Handover, found: SlurmJob): boolean {
  if (via === 'sbatch') return isFileOf(snapshot, found.script ?? '');
  const delay = (found.submittedAt ?? NaN) - submittedAt;
  const isOwnScript = found.script?.endsWith('.sbatch');
  return found.name === jobName && !isOwnScript && delay > -clockSkewSeconds && delay < longestLaunchSeconds;
}

/** Where a job's output goes, relative to the runs folder. */
export const outputIn = (snapshot: string, file = 'slurm.out'): string =>
  relative(join(snapshot, '../..'), join(snapshot, file));

/** Replaces the note with the job's record. */
export function recordJob(snapshot: string, handover: Handover, jobId: string): Job {
  const { name, jobName, via, submittedAt, overrides, output, after } = handover;
  const places =
    via === 'sbatch'
      ? { folder: runFolderName(jobId, name), output }
      : { folder: jobId, output: join(jobId, 'logs', `sweep_${jobId}.log`) };
  const record = { jobId, ...places, name, jobName, via, submittedAt, overrides, after };
  try {
    writeSubmission(snapshot, record);
    removeHandover(snapshot);
  } catch (error) {
    // The note stays, so a later command finds the job again.
    console.error(`Job ${jobId} could not be recorded: ${(error as Error).message}`);
  }
  return submittedJob(snapshot, record);
}
