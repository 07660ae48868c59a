/** Makes a job wait for others in Slurm's queue. Slurm cancels it if one of them fails, so it never waits for ever. */
import { relative } from 'node:path';
import { Problem } from '../../../dsl/problem.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { type Awaited, type EndOf, isExcused, unmet, whyStranded } from '../../../results/runs/awaited.js';
import type { Job } from '../job.js';
import { queue } from '../slurm.js';
import type { Snapshot } from '../snapshot.js';
import { endIn } from '../waiting.js';

export interface After {
  readonly job: Job;
  readonly as: Awaited['as'];
}

/** The code of the Problem by which a job is not submitted, since it could never start. */
export const stranded = 'stranded';

/** The values that an allocation gives a directive, in any of its parts. */
export function ownDirective({ cluster, slurm }: Allocation, name: string): string[] {
  const own = slurm.directives[name];
  if (own !== undefined) return [own];
  const layers = [cluster.slurm, ...Object.values(cluster.hardware)];
  return [...new Set(layers.flatMap(({ directives }) => directives[name] ?? []))];
}

export function requireRoomToWait(allocation: Allocation): void {
  const either = ownDirective(allocation, 'dependency').find((value) => value.includes('?'));
  if (either === undefined) return;
  throw new Problem(
    'unsupported',
    `${allocation.name} cannot wait for another job, since Slurm adds nothing to its dependency "${either}". ` +
      'Use "," in place of "?", or submit it without --canary and --prepare.',
  );
}

export function directivesToWait(allocation: Allocation, after: readonly Awaited[]): Record<string, string> {
  if (after.length === 0) return {};
  requireRoomToWait(allocation);
  const terms = [...ownDirective(allocation, 'dependency'), ...after.map(({ jobId }) => `afterok:${jobId}`)];
  return { dependency: terms.join(','), 'kill-on-invalid-dep': 'yes' };
}

export function awaitedFrom(runs: string, { job: { id, name, folder, submitted }, as }: After): Awaited {
  const snapshot = submitted && relative(runs, submitted.snapshot);
  return { jobId: id, name, as, folder: relative(runs, folder), snapshot };
}

/** Those that the snapshot's job must still wait for. Throws if it could never start. */
export async function stillAwaited({ allocation, runs }: Snapshot, after: readonly After[] = []): Promise<Awaited[]> {
  const all = after.map((each): Awaited => ({
    ...awaitedFrom(runs, each),
    ...(each.as === 'preparation' && { for: allocation.name }),
  }));
  if (unmet(runs, all).length === 0) return [];
  // With no answer, what the jobs have written decides, and Slurm does the rest.
  const jobs = await queue().catch(() => undefined);
  const endOf: EndOf = (awaited) => jobs && (jobs.has(awaited.jobId) ? endIn(jobs)(awaited) : 'no such job');
  const left = unmet(runs, all, endOf).filter((each) => endOf(each) !== 'COMPLETED' && !isExcused(runs, each, endOf));
  const why = whyStranded(runs, left, endOf);
  if (why) throw new Problem(stranded, `${allocation.name} was not submitted: ${why}`);
  return left;
}
