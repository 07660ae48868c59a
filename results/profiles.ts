/** What became of each `.profile()`. Its load is no measurement, so only its traces are read. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { causeOf, readJson, unreadable } from './read.js';
import { absence, outcomeOf, type Result } from './result.js';
import { logsOf } from './runs/logs.js';
import type { LoadStep, Run } from './runs/run.js';

export interface Profile extends Result<LoadStep> {
  /** Where its traces are, as a sentence. */
  readonly whereabouts?: string;
}

const recordSchema = z.object({ traces: z.array(z.string()), elsewhere: z.string().optional() });

/** Throws if the record or one of its traces is gone. */
export function whereabouts(file: string): string {
  const { traces, elsewhere } = readJson(file, recordSchema, "a profile's record");
  const folder = dirname(file);
  const lost = traces.find((trace) => !existsSync(join(folder, trace)));
  if (lost) throw unreadable(file, `Its trace ${lost} is gone.`);
  return elsewhere ?? `${traces.length > 1 ? `${traces.length} traces are` : 'The trace is'} in ${folder}.`;
}

export function profilesOf(run: Run): Profile[] {
  return (run.profiles ?? []).map((step) => {
    const asked = { run, step, conc: step.conc[0]! };
    const { status, file } = outcomeOf(run, step, asked.conc) ?? {};
    if (status !== 'passed' || !file) return { ...asked, ...absence(run, step, asked.conc) };
    try {
      return { ...asked, status, whereabouts: whereabouts(join(logsOf(run.folder), file)) };
    } catch (error) {
      return { ...asked, status: 'failed', cause: causeOf(error) };
    }
  });
}

export const describeProfile = ({ run, conc, cause, whereabouts }: Profile): string =>
  `The profile of ${run.benchmark} at concurrency ${conc} ${whereabouts ? `was taken. ${whereabouts}` : `is not there. ${cause}`}`;
