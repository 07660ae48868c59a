import { isAbsolute, relative } from 'node:path';

/** Where in a user's file something was written. */
export interface Place {
  readonly file: string;
  readonly line?: number;
}

/** A mistake that the user can mend. The message gives the cause, then the remedy; the code is stable. */
export class Problem extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly place?: Place,
  ) {
    super(message);
  }
}

/** What is worth telling the user, though the work goes on. */
export type Remark = Pick<Problem, 'code' | 'message' | 'place'>;

/** One target (sbatch or srt-slurm) cannot honour a setting. The allocation is still written for the other. */
export class Unsupported extends Problem {
  constructor(message: string) {
    super('unsupported', message);
  }
}

/** A path from the working folder, if it lies within it. */
export function displayPath(path: string): string {
  const near = isAbsolute(path) ? relative('.', path) : path;
  return near.startsWith('..') || near === '' ? path : near;
}

/** The `file:line ` that starts a message, or nothing. */
export function formatPlace(place: Place | undefined): string {
  if (!place) return '';
  const file = displayPath(place.file);
  return place.line === undefined ? `${file} ` : `${file}:${place.line} `;
}
