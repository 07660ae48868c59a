/** Which runs make up each side of a comparison. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Problem } from '../../dsl/problem.js';
import { findRuns } from '../runs/find-runs.js';
import type { Run } from '../runs/run.js';
import { readSubmitted, snapshotsIn, type Submitted } from '../runs/submissions.js';

export interface Side {
  readonly paths: readonly string[];
  /** The folders among `paths` that nobody named, but that rerun points of those that were. */
  readonly reruns: readonly string[];
  readonly except: (run: Run) => boolean;
}

const placeOf = ({ folder }: Run): string => realpathSync(folder);

/** The records of `submit` in the runs folders that hold these runs, oldest first. */
export function submissionsBeside(runs: readonly Run[]): Submitted[] {
  const snapshots = [...new Set(runs.map((run) => dirname(placeOf(run))))].flatMap(snapshotsIn);
  const sound = snapshots.flatMap((snapshot) => {
    try {
      return readSubmitted(snapshot);
    } catch (error) {
      // Another job's damaged record is no concern of these runs.
      if (error instanceof Problem) return [];
      throw error;
    }
  });
  return sound.sort((a, b) => a.submittedAt - b.submittedAt);
}

function withReruns(paths: readonly string[]): { reruns: string[]; places: Set<string> } {
  const { runs } = findRuns(paths);
  const places = new Set(runs.map(placeOf));
  // One command reruns many jobs, and names them all in each record.
  const jobs = new Set(runs.map((run) => `${basename(placeOf(run))} ${run.allocation}`));
  const reruns: string[] = [];
  for (const { name, overrides, snapshot, folder } of submissionsBeside(runs)) {
    const place = resolve(join(snapshot, '../..'), folder);
    const isRerun = [overrides.rerunOf ?? []].flat().some((earlier) => jobs.has(`${earlier} ${name}`));
    if (!isRerun || places.has(place) || !existsSync(place)) continue;
    reruns.push(place);
    places.add(place);
    jobs.add(`${folder} ${name}`);
  }
  return { reruns, places };
}

/** Where one side lies within the other, as `runs/13-tuned` does in `runs`, the wider side is all the rest. */
export function sidesOf(a: readonly string[], b: readonly string[]): [Side, Side] {
  const [inA, inB] = [withReruns(a), withReruns(b)];
  const sideOf = (paths: readonly string[], { reruns, places }: typeof inA, other: ReadonlySet<string>): Side => {
    const isWider = places.size > other.size && [...other].every((place) => places.has(place));
    const isOthers = (place: string): boolean => isWider && other.has(place);
    const own = reruns.filter((place) => !isOthers(place));
    return { paths: [...paths, ...own], reruns: own, except: (run) => isOthers(placeOf(run)) };
  };
  return [sideOf(a, inA, inB.places), sideOf(b, inB, inA.places)];
}
