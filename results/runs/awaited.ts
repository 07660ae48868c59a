/** The jobs that a job waits for in Slurm's queue, judged by what they have written. */
import { join } from 'node:path';
import { z } from 'zod';
import { runStatusSchema, statusFile } from '../../dsl/schema/run-status.js';
import { readJson } from '../read.js';

export const awaitedSchema = z.object({
  /** Slurm's id for the awaited job. */
  jobId: z.string(),
  /** Its allocation's name. */
  name: z.string(),
  /** A canary need only pass a point. */
  as: z.enum(['canary', 'preparation']),
  /** Its run folder, relative to the waiting job's runs folder. */
  folder: z.string(),
  /** Its snapshot, relative to the same folder. */
  snapshot: z.string().optional(),
  /** The allocation that waits. A preparation may fail only for others. */
  for: z.string().optional(),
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

const recordSchema = z.object({ endState: z.string(), after: z.array(awaitedSchema) }).partial();

const recordOf = (runs: string, { snapshot, folder }: Awaited) =>
  ifReadable(join(runs, snapshot ?? folder, 'submission.json'), recordSchema);

function endOfJob(runs: string, awaited: Awaited, endOf?: EndOf): string | undefined {
  return endOf?.(awaited) ?? recordOf(runs, awaited)?.endState;
}

/** Whether it is a canary whose end says nothing of the risk: a node or Slurm failed it, or it was killed outright. */
export function isExcused(runs: string, awaited: Awaited, endOf?: EndOf): boolean {
  if (awaited.as !== 'canary') return false;
  const status = statusOf(runs, awaited);
  if (status?.failure) return status.failure.fault === 'node' || status.failure.fault === 'slurm';
  const end = endOfJob(runs, awaited, endOf);
  return end === 'NODE_FAIL' || end === 'BOOT_FAIL' || (status?.state === 'running' && end !== undefined);
}

/** A canary's job names the follower that takes its place, should it be excused. */
const heirFile = 'heir.json';

function unmetOne(runs: string, awaited: Awaited, endOf?: EndOf): Awaited[] {
  const { state, points = [], unready } = statusOf(runs, awaited) ?? {};
  if (unready && awaited.for) return Object.hasOwn(unready, awaited.for) ? [awaited] : [];
  if (state === 'passed' || (awaited.as === 'canary' && points.some(({ status }) => status === 'passed'))) return [];
  const heir = ifReadable(join(runs, awaited.folder, heirFile), awaitedSchema);
  const hasTakenOver = heir && (statusOf(runs, heir) !== undefined || isExcused(runs, awaited, endOf));
  return hasTakenOver ? unmetOne(runs, heir, endOf) : [awaited];
}

/** Those of them that have yet to do what they are awaited for, or their heirs. */
export function unmet(runs: string, after: readonly Awaited[] = [], endOf?: EndOf): Awaited[] {
  return after.flatMap((awaited) => unmetOne(runs, awaited, endOf));
}

/** How it came to nothing, if it has. A job records its failure before its end. */
export function downfallOf(runs: string, awaited: Awaited, endOf?: EndOf): string | undefined {
  const { failure, unready } = statusOf(runs, awaited) ?? {};
  if (unready && awaited.for) return `${describeAwaited(awaited)}, failed: ${unready[awaited.for]}`;
  const end = endOfJob(runs, awaited, endOf);
  const preparations = recordOf(runs, awaited)?.after?.filter(({ as }) => as === 'preparation');
  const unprepared = !failure && whyStranded(runs, preparations, endOf);
  if (unprepared) return `${describeAwaited(awaited)}, could not start: ${unprepared}`;
  if (!failure && (end === undefined || end === 'COMPLETED')) return undefined;
  const isCancelled = failure ? failure.fault === 'none' : end === 'CANCELLED';
  const cause = failure?.cause.split('\n')[0] ?? `Slurm reports ${end}.`;
  return `${describeAwaited(awaited)}, ${isCancelled ? 'was cancelled.' : `failed: ${cause}`}`;
}

/** Why the job `jobId`, which waits for these, can never start, if that is so. */
export function whyStranded(
  runs: string,
  after?: readonly Awaited[],
  endOf?: EndOf,
  jobId?: string,
): string | undefined {
  return (
    unmet(runs, after, endOf)
      .filter((awaited) => awaited.jobId !== jobId)
      // A failed preparation takes the canary with it, so it is the first cause.
      .sort((a, b) => Number(a.as === 'canary') - Number(b.as === 'canary'))
      .map((awaited) => downfallOf(runs, awaited, endOf))
      .find(Boolean)
  );
}
