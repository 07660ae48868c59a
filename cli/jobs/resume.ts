import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import { identityOf } from '../../dsl/identity.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { PointStatus } from '../../dsl/schema/run-status.js';
import type { Stage } from '../../dsl/schema/stage.js';
import { measure, unexplainedFailure } from '../../results/measure.js';
import { isOutcomeOf } from '../../results/result.js';
import { findRuns } from '../../results/runs/find-runs.js';
import { allocationIn } from './job.js';
import type { Sighting } from './observer.js';
import { withStages } from './overrides.js';
import { willRun } from './state.js';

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
  const isKept = ({ file }: PointStatus): boolean => !file || isWhole(join(job.folder, 'logs', file));
  return points.some((point) => isOutcomeOf(point, stage, conc) && point.status === 'passed' && isKept(point));
}

/** Takes back each pass that a job reported and `collect` refuses, so that its point runs again. */
export async function asCollected(sightings: readonly Sighting[]): Promise<Sighting[]> {
  const judged: Sighting[] = [];
  for (const sighting of sightings) {
    const claimsPass = !willRun(sighting) && sighting.points.some(({ status }) => status === 'passed');
    const [run] = claimsPass ? findRuns([sighting.job.folder]).runs : [];
    if (!run) {
      judged.push(sighting);
      continue;
    }
    const { points, evals } = await measure(run);
    const results = [...points, ...evals];
    const refused = unexplainedFailure(run, results) ? results : results.filter(({ status }) => status !== 'passed');
    const stands = (point: PointStatus): boolean => !refused.some(({ step, conc }) => isOutcomeOf(point, step, conc));
    const state = refused.length > 0 && sighting.state === 'passed' ? 'failed' : sighting.state;
    judged.push({ ...sighting, state, points: sighting.points.filter(stands) });
  }
  return judged;
}

/** One job's try at one point. */
interface Attempt {
  /** The measurement and its concurrency. */
  readonly point: string;
  readonly benchmark: string;
  readonly gates: string;
  readonly isLive: boolean;
  readonly passed: boolean;
}

function attemptsOf(sighting: Sighting): Attempt[] {
  const { folder, submitted, queued } = sighting.job;
  // Results are judged by the plan that lies beside them. srtctl keeps none, and a waiting job has none yet.
  const ran = allocationIn(sighting.status && folder) ?? allocationIn(submitted?.snapshot) ?? queued;
  if (!ran) return [];
  return ran.stages.flatMap((stage) => {
    const { id, gates } = identityOf(ran, stage);
    const common = { benchmark: ran.benchmark, gates, isLive: willRun(sighting) };
    return pointsOf(stage).map((conc) => ({
      ...common,
      point: `${id} ${conc}`,
      passed: hasPassed(sighting, ran, stage, conc),
    }));
  });
}

/** As in `collect`, the newest of a benchmark's attempts speaks. A pass counts only if it was held to these gates. */
function isSettled(attempts: readonly Attempt[], gates: string): boolean {
  const alike = attempts.filter((attempt) => attempt.gates === gates);
  return alike.some(({ isLive }) => isLive) || !!(alike.at(-1)?.passed && attempts.at(-1)?.passed);
}

/** Cuts allocations down to the points that did not pass when last tried, and that no live job is about to run. */
export function remaining(allocations: readonly Allocation[], earlier: readonly Sighting[]): Allocation[] {
  const began = ({ job, status }: Sighting): number => status?.startedAt ?? job.since;
  const oldestFirst = earlier.toSorted((a, b) => began(a) - began(b) || Number(a.job.id) - Number(b.job.id));
  const byPoint = groupBy(oldestFirst.flatMap(attemptsOf), ({ point }) => point);
  return allocations.flatMap((allocation) => {
    const stages = allocation.stages.flatMap((stage) => {
      const { id, gates } = identityOf(allocation, stage);
      const left = pointsOf(stage).filter((conc) => {
        const byName = groupBy(byPoint.get(`${id} ${conc}`) ?? [], ({ benchmark }) => benchmark);
        const own = byName.get(allocation.benchmark);
        // A benchmark with no attempt of its own may have been renamed.
        return !(own ? [own] : [...byName.values()]).some((attempts) => isSettled(attempts, gates));
      });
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
