import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { parseRunStatus, type PointStatus, type RunStatus, statusFile } from '../../dsl/schema/run-status.js';
import { partOf, searchOf, type Stage } from '../../dsl/schema/stage.js';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { isOutcomeOf } from '../../results/result.js';
import { readOutcomes } from '../../results/runs/logs.js';
import {
  askedBy,
  notBegun,
  readSearchRecord,
  searchFile,
  type SearchRecord,
} from '../../results/runs/search-record.js';
import type { SlurmJob } from './slurm.js';
import { type Submission, writeSubmission } from './submission.js';

/** A job of this project, whether `submit` or plain sbatch started it. */
export interface Job {
  readonly id: string;
  /** The allocation's. */
  readonly name: string;
  /** The run folder, which a job makes when it starts. */
  readonly folder: string;
  /** When it was submitted or started, in Unix seconds. */
  readonly since: number;
  /** What a script that was given to plain sbatch will run, until it has a folder that says so. */
  readonly queued?: Allocation;
  /** Left out for plain sbatch. */
  readonly submitted?: { readonly snapshot: string; readonly output?: string; record: Submission };
}

export function runFolderName(id: string, name: string): string {
  return `${id}-${name}`;
}

export function submittedJob(snapshot: string, record: Submission): Job {
  const inRuns = (path: string): string => join(snapshot, '../..', path);
  const output = record.output && inRuns(record.output);
  const { jobId: id, name, submittedAt: since } = record;
  return { id, name, since, folder: inRuns(record.folder), submitted: { snapshot, output, record } };
}

/** Slurm uses an id again in time, and clusters can share a folder, so the id alone proves nothing. */
export function isSameJob(job: Job, found: SlurmJob): boolean {
  // A job that finds its folder taken renames the earlier one.
  if (!job.submitted && basename(job.folder) !== runFolderName(job.id, job.name)) return false;
  const script = basename(found.script ?? '');
  return found.name === (job.submitted?.record.jobName ?? job.name) || script === `${job.name}.sbatch`;
}

export function rememberEnd({ submitted }: Job, endState: string): void {
  if (!submitted || submitted.record.endState === endState) return;
  submitted.record = { ...submitted.record, endState };
  try {
    writeSubmission(submitted.snapshot, submitted.record);
  } catch {
    // Looking at jobs must work on a folder that is read-only or full.
  }
}

const warned = new Set<string>();

/** Reads a file that may not be there yet. A damaged one is reported once, and hides no other job. */
export function readIfSound<T>(file: string, read: (text: string, file: string) => T): T | undefined {
  if (!existsSync(file)) return undefined;
  try {
    return read(readFileSync(file, 'utf8'), file);
  } catch (error) {
    if (!(error instanceof Problem || (error as NodeJS.ErrnoException).syscall)) throw error;
    if (!warned.has(file)) console.error(`${file} is ignored: ${(error as Error).message}`);
    warned.add(file);
    return undefined;
  }
}

export function runStatusOf({ folder }: Pick<Job, 'folder'>): RunStatus | undefined {
  return readIfSound(join(folder, statusFile), parseRunStatus);
}

/** The allocation in a run folder or a snapshot, overrides included. */
export function allocationIn(folder: string | undefined): Allocation | undefined {
  return folder === undefined ? undefined : readIfSound(join(folder, planFile), parsePlan)?.[0];
}

/** What a stage's search has done so far. A damaged record counts as one that has not begun. */
export function searchIn(folder: string, stage: Stage): SearchRecord | undefined {
  const search = searchOf(stage);
  return (
    search && (readIfSound(searchFile(folder, partOf(stage)), (_, file) => readSearchRecord(file)) ?? notBegun(search))
  );
}

export function stagesOf({ folder, submitted }: Job): readonly Stage[] {
  return (allocationIn(folder) ?? allocationIn(submitted?.snapshot))?.stages ?? [];
}

/** What the job's searches found. */
export function answersOf(job: Job): string[] {
  return stagesOf(job).flatMap((stage) => searchIn(job.folder, stage)?.tiers.flatMap(({ why }) => why ?? []) ?? []);
}

/** Each point that the snapshot requests, as the client has reported it. A custom stage reports nothing. */
export function pointsUnderSrtctl({ folder, submitted }: Job): PointStatus[] | undefined {
  const outcomes = readOutcomes(folder);
  return allocationIn(submitted?.snapshot)?.stages.flatMap((stage) => {
    if (stage.kind === 'custom') return [];
    const suite = stage.kind === 'eval' ? stage.suite : undefined;
    const search = searchIn(folder, stage);
    return (search ? askedBy(search) : stage.conc).map(
      (conc): PointStatus =>
        outcomes.find((point) => isOutcomeOf(point, stage, conc)) ?? {
          stage: stage.kind,
          suite,
          part: partOf(stage),
          conc,
          status: 'pending',
        },
    );
  });
}
