import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { identityOf } from '../../dsl/identity.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { PointStatus } from '../../dsl/schema/run-status.js';
import type { Stage } from '../../dsl/schema/stage.js';
import { allocationIn } from './job.js';
import type { Sighting } from './observer.js';
import { withStages } from './overrides.js';
import { willRun } from './state.js';

/** A pass stands in only for the same measurement, held to the same gates. */
function keyOf(allocation: Allocation, stage: Stage): string {
  const { id, gates } = identityOf(allocation, stage);
  return id + gates;
}

/** A stage with no concurrencies counts as one point. */
const pointsOf = (stage: Stage): readonly number[] => (stage.conc.length > 0 ? stage.conc : [0]);

/** `collect` has no use for a result that has since been deleted or cut short. */
function isWhole(file: string): boolean {
  if (!file.endsWith('.json')) return existsSync(file);
  try {
    return readFileSync(file, 'utf8').trimEnd().endsWith('}');
  } catch {
    return false;
  }
}

function hasPassed(
  { job, state, status, points }: Sighting,
  { power }: Allocation,
  stage: Stage,
  conc: number,
): boolean {
  // Required power is judged only at a job's end, and a custom stage has no points of its own.
  const unjudged = power?.required && stage.kind !== 'eval' && status?.endedAt === undefined;
  if (stage.kind === 'custom' || unjudged) return state === 'passed';
  const suite = stage.kind === 'eval' ? stage.suite : undefined;
  const isKept = ({ file }: PointStatus): boolean => !file || isWhole(join(job.folder, 'logs', file));
  return points.some(
    (point) =>
      point.stage === stage.kind &&
      point.suite === suite &&
      point.conc === conc &&
      point.status === 'passed' &&
      isKept(point),
  );
}

/** Cuts allocations down to the points that no earlier job has passed, and that no live job is about to run. */
export function remaining(allocations: readonly Allocation[], earlier: readonly Sighting[]): Allocation[] {
  const covered = new Map<string, Set<number>>();
  for (const sighting of earlier) {
    const { folder, submitted, queued } = sighting.job;
    // Results are judged by the plan that lies beside them. srtctl keeps none, and a waiting job has none yet.
    const ran = allocationIn(sighting.status && folder) ?? allocationIn(submitted?.snapshot) ?? queued;
    if (!ran) continue;
    for (const stage of ran.stages) {
      const key = keyOf(ran, stage);
      const done = pointsOf(stage).filter((conc) => willRun(sighting) || hasPassed(sighting, ran, stage, conc));
      covered.set(key, new Set([...(covered.get(key) ?? []), ...done]));
    }
  }
  return allocations.flatMap((allocation) => {
    const stages = allocation.stages.flatMap((stage) => {
      const done = covered.get(keyOf(allocation, stage));
      const left = pointsOf(stage).filter((conc) => !done?.has(conc));
      return left.length > 0 ? { ...stage, conc: stage.conc.filter((conc) => left.includes(conc)) } : [];
    });
    return withStages(allocation, stages) ?? [];
  });
}

/** The live jobs that some of these allocations' points are left to. */
export function reliedOn(allocations: readonly Allocation[], earlier: readonly Sighting[]): Sighting[] {
  const pointsLeft = (counted: readonly Sighting[]): number =>
    remaining(allocations, counted).flatMap(({ stages }) => stages.flatMap(pointsOf)).length;
  const all = pointsLeft([]);
  return earlier.filter((sighting) => willRun(sighting) && pointsLeft([sighting]) < all);
}
