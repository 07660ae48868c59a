import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf } from '../read.js';
import type { Run, Step } from './run.js';
import { isSbatchRun, readSbatchRun } from './sbatch-run.js';
import { isSrtctlRun, readSrtctlRun } from './srtctl-run.js';
import { asSubmitted, isRunOf, readSubmitted, snapshotsIn, type Submitted, unstartedRuns } from './submissions.js';

/** Something wrong that belongs to no single point. */
export interface Fault {
  readonly folder: string;
  readonly cause: string;
}

const deepest = 4;
export const noRun = "No run is here. Name a folder with a job's status.json or srtctl's config.yaml, or one above it.";

const isRun = (folder: string): boolean => isSbatchRun(folder) || isSrtctlRun(folder);

const readRun = (folder: string): Run => (isSrtctlRun(folder) ? readSrtctlRun(folder) : readSbatchRun(folder));

/** Run folders, and the snapshots that lie beside them. */
function jobFolders(path: string, depth: number): { folder: string; isSnapshot?: boolean }[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
  if (isRun(path)) return [{ folder: path }];
  if (depth === deepest) return [];
  const names = readdirSync(path).filter((name) => !name.startsWith('.') && name !== 'node_modules');
  return [
    ...names.sort().flatMap((name) => jobFolders(join(path, name), depth + 1)),
    ...snapshotsIn(path).map((folder) => ({ folder, isSnapshot: true })),
  ];
}

/** A recipe that names no ids is the same measurement as a later one that reads alike and does. */
function withWrittenIds(runs: readonly Run[]): Run[] {
  const all = runs.flatMap(({ steps }) => steps.map(({ settings }) => settings));
  const written = new Map(all.filter(({ id, inferredId }) => id !== inferredId).map((each) => [each.inferredId, each]));
  const renamed = (step: Step): Step => ({ ...step, settings: written.get(step.settings.id) ?? step.settings });
  return runs.map((run) => ({ ...run, steps: run.steps.map(renamed) }));
}

/** The runs in or under these folders, oldest first, and the `others` that measure nothing. A damaged one stops none. */
export function findRuns(paths: readonly string[]): { runs: Run[]; others: Run[]; faults: Fault[] } {
  const runs: Run[] = [];
  const faults: Fault[] = [];
  const submissions: Submitted[] = [];
  const seen = new Set<string>();
  const reading = (folder: string, read: () => unknown): void => {
    try {
      read();
    } catch (error) {
      faults.push({ folder, cause: causeOf(error) });
    }
  };
  for (const path of paths) {
    const folders = jobFolders(path, 0);
    if (folders.length === 0) faults.push({ folder: path, cause: noRun });
    for (const { folder, isSnapshot } of folders) {
      const real = realpathSync(folder);
      if (seen.has(real)) continue;
      seen.add(real);
      reading(folder, () => (isSnapshot ? submissions.push(readSubmitted(folder)) : runs.push(readRun(folder))));
    }
  }
  // A job of plain `sbatch` has no snapshot, so it leaves nothing to find until it starts.
  for (const submitted of submissions) {
    const at = runs.findIndex((run) => isRunOf(submitted, run));
    if (at < 0) reading(submitted.snapshot, () => runs.push(...unstartedRuns(submitted)));
    else if (submitted.via === 'srtctl')
      reading(submitted.snapshot, () => (runs[at] = asSubmitted(runs[at]!, submitted)));
    else runs[at] = { ...runs[at]!, endState: submitted.endState };
  }
  // Snapshots of runs that are all gone are not a sound collection.
  const measuring = runs.filter(({ measuresNothing }) => !measuresNothing);
  if (measuring.length + faults.length === 0) faults.push(...paths.map((folder) => ({ folder, cause: noRun })));
  measuring.sort((a, b) => a.startedAt - b.startedAt || Number(a.jobId) - Number(b.jobId));
  return { runs: withWrittenIds(measuring), others: runs.filter((run) => !measuring.includes(run)), faults };
}
