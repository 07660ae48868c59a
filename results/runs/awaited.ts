/** The jobs that a job waits for in Slurm's queue, judged by what they have written. */
import { join } from 'node:path';
import { z } from 'zod';
import { runStatusSchema, statusFile } from '../../dsl/schema/run-status.js';
import { readJson } from '../read.js';

export const awaitedSchema = z.object({
  jobId: z.string(),
  name: z.string(),
  /** A canary need only pass a point. */
  as: z.enum(['canary', 'preparation']),
  /** Relative to the waiting job's runs folder. */
  folder: z.string(),
  snapshot: z.string().optional(),
});

export type Awaited = z.infer<typeof awaitedSchema>;

/** Slurm's last state for a job that has ended. */
export type EndOf = (awaited: Awaited) => string | undefined;

/** A file that is absent or damaged says nothing. */
function ifReadable<T>(file: string, schema: z.ZodType<T>): T | undefined {
  try {
    return readJson(file, schema, file);
  } catch {
    return undefined;
  }
}

const statusOf = (runs: string, { folder }: Awaited) => ifReadable(join(runs, folder, statusFile), runStatusSchema);

export const describeAwaited = ({ as, jobId, name }: Awaited): string => `its ${as}, ${jobId} ${name}`;

/** Those of them that have yet to do what they are awaited for. */
export function unmet(runs: string, after: readonly Awaited[] = []): Awaited[] {
  return after.filter((awaited) => {
    const { state, points = [] } = statusOf(runs, awaited) ?? {};
    return state !== 'passed' && !(awaited.as === 'canary' && points.some(({ status }) => status === 'passed'));
  });
}

function downfallOf(runs: string, awaited: Awaited, endOf?: EndOf): string | undefined {
  const { state = 'running', failure } = statusOf(runs, awaited) ?? {};
  if (state === 'cancelled') return 'was cancelled.';
  if (state !== 'running') return `failed: ${failure?.cause.split('\n')[0] ?? state}`;
  const recordFile = join(runs, awaited.snapshot ?? awaited.folder, 'submission.json');
  const end = endOf?.(awaited) ?? ifReadable(recordFile, z.object({ endState: z.string().optional() }))?.endState;
  if (end === undefined || end === 'COMPLETED') return undefined;
  return end === 'CANCELLED' ? 'was cancelled.' : `failed: Slurm reports ${end}.`;
}

/** Why a job that waits for these can never start, if that is so. */
export function whyStranded(runs: string, after?: readonly Awaited[], endOf?: EndOf): string | undefined {
  // A failed preparation takes the canary with it, so it is the first cause.
  const inOrder = unmet(runs, after).sort((a, b) => Number(a.as === 'canary') - Number(b.as === 'canary'));
  for (const awaited of inOrder) {
    const downfall = downfallOf(runs, awaited, endOf);
    if (downfall) return `${describeAwaited(awaited)}, ${downfall}`;
  }
  return undefined;
}
