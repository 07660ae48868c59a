/** What `submit` keeps of each job. For one that never started, there is nothing else. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { readJson } from '../read.js';
import { awaitedSchema, whyStranded } from './awaited.js';
import { linesOf } from './logs.js';
import type { Run } from './run.js';
import { readPlanned } from './sbatch-run.js';

const recordFile = 'submission.json';

/** The part of the record that says which job it was, how it was asked for, and where to look for it. */
const recordSchema = z.object({
  jobId: z.string(),
  name: z.string(),
  via: z.string(),
  submittedAt: z.number(),
  folder: z.string(),
  output: z.string().optional(),
  overrides: z.record(z.string(), z.unknown()).default({}),
  after: z.array(awaitedSchema).optional(),
  endState: z.string().optional(),
});

export type Submitted = z.infer<typeof recordSchema> & { readonly snapshot: string };

/** The snapshots in a runs folder that were handed to Slurm. */
export function snapshotsIn(runs: string): string[] {
  const parent = join(runs, '.submitted');
  const snapshots = existsSync(parent) ? readdirSync(parent).sort() : [];
  return snapshots.map((name) => join(parent, name)).filter((folder) => existsSync(join(folder, recordFile)));
}

export function readSubmitted(snapshot: string): Submitted {
  return { ...readJson(join(snapshot, recordFile), recordSchema, "a job's submission"), snapshot };
}

/** A folder may have been renamed, and Slurm uses an id again in time. */
export function isRunOf({ jobId, name, submittedAt }: Submitted, run: Run): boolean {
  return run.jobId === jobId && run.allocation === name && submittedAt < (run.span?.[1] ?? Infinity);
}

/** srtctl notes the time without its zone, and an older recipe names no ids. `--resume` goes by the snapshot's too. */
export function asSubmitted(run: Run, { snapshot, submittedAt }: Submitted): Run {
  const planned = run.steps.some(({ settings }) => settings.id === settings.inferredId)
    ? readPlanned(snapshot).steps
    : [];
  const steps = run.steps.map((step, index) => ({ ...step, settings: planned[index]?.settings ?? step.settings }));
  return { ...run, steps, startedAt: submittedAt };
}

/** The attempt of a job that has no run folder, unless it had one that someone has taken away. */
export function unstartedRuns(submitted: Submitted): Run[] {
  const { snapshot, jobId, via, submittedAt, folder, output, after, endState } = submitted;
  const log = output === undefined ? '' : join(snapshot, '../..', output);
  // srtctl makes the folder as it submits. A script says so in its first line of output.
  // A run that never got its turn tried nothing.
  const madeFolder = linesOf(log).some((line) => line.includes(' writes to ') && basename(line) === folder);
  if (via !== 'sbatch' || endState === 'COMPLETED' || madeFolder) return [];
  const fate = endState ? `Slurm reports ${endState}` : 'It has not started, or it ended before it could make one';
  const see = existsSync(log) ? ` (see ${log})` : '';
  const why =
    (endState ?? 'CANCELLED') === 'CANCELLED' && whyStranded(join(snapshot, '../..'), after, undefined, jobId);
  const what = why ? `never started: ${why.replace(/\.$/, '')}` : `has no run folder. ${fate}${see}`;
  const failure = `Job ${jobId} ${what}. To forget a job that has ended, delete ${snapshot}.`;
  return [{ ...readPlanned(snapshot), jobId, startedAt: submittedAt, outcomes: [], failure }];
}
