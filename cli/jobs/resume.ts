/** What is left to run, after the jobs so far. */
import { groupBy, unlessEmpty } from '../../dsl/data.js';
import { identityOf } from '../../dsl/identity.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { PointStatus } from '../../dsl/schema/run-status.js';
import type { Probe, SearchPlan } from '../../dsl/schema/search.js';
import { isLoad, type LoadStage, type Stage } from '../../dsl/schema/stage.js';
import { limitsOf } from '../../dsl/search.js';
import { measure, unexplainedFailure } from '../../results/measure.js';
import { isOutcomeOf } from '../../results/result.js';
import { findRuns } from '../../results/runs/find-runs.js';
import { isPoint } from '../../results/runs/search-record.js';
import { type Attempt, attemptsOf, pointKey, pointsOf, probeKey, searchKey } from './attempts.js';
import type { Sighting } from './observer.js';
import { withStages } from './overrides.js';
import { willRun } from './state.js';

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
    const { points, evals, searches, profiles } = await measure(run);
    const results = [...points, ...evals, ...profiles];
    const refused = unexplainedFailure(run, [...results, ...searches])
      ? results
      : results.filter(({ status }) => status !== 'passed');
    const stands = (point: PointStatus): boolean => !refused.some(({ step, conc }) => isOutcomeOf(point, step, conc));
    const state = refused.length > 0 && sighting.state === 'passed' ? 'failed' : sighting.state;
    const taken = (point: PointStatus): PointStatus => (stands(point) ? point : { ...point, status: 'failed' });
    judged.push({ ...sighting, state, points: sighting.points.map(taken) });
  }
  return judged;
}

/** As in `collect`, the newest of a benchmark's attempts speaks. A pass counts only if it was held to these gates. */
function settling(attempts: readonly Attempt[], gates: string): Attempt | undefined {
  const alike = attempts.filter((attempt) => attempt.gates === gates);
  return (
    alike.find(({ isLive }) => isLive) ?? (alike.at(-1)?.passed && attempts.at(-1)?.passed ? alike.at(-1) : undefined)
  );
}

/** The attempt by which a point needs no other. */
type Settled = (point: string) => Attempt | undefined;

/** A search goes on from each earlier probe within its bounds that measured all that it bounds. */
function restOfSearch(
  stage: LoadStage,
  search: SearchPlan,
  id: string,
  probed: readonly number[],
  settled: Settled,
): Stage[] {
  const names = ['throughput', ...new Set(search.meet.flatMap((tier) => Object.keys(limitsOf(tier))))];
  const allowsOverload = search.meet.every(({ failedPercent }) => failedPercent !== undefined);
  // A retry starts from a job that may itself have gone on from others.
  const given = search.known ?? [];
  const known = [...new Set([...given.map(({ conc }) => conc), ...probed])]
    .filter((conc) => conc >= search.from && conc <= stage.conc[0]!)
    .flatMap((conc): Probe[] => {
      const { probe } = settled(probeKey(id, conc)) ?? {};
      if (!probe) return given.filter((each) => each.conc === conc);
      const isKnown = isPoint(probe)
        ? settled(pointKey(id, stage, conc)) && names.every((name) => name in probe.figures)
        : allowsOverload;
      const figures = Object.fromEntries(names.map((name) => [name, probe.figures[name] ?? null]));
      return isKnown ? [{ conc, figures }] : [];
    });
  const whole = settled(searchKey(id, stage));
  if (whole?.isLive || whole?.needs?.every((conc) => known.some((probe) => probe.conc === conc))) return [];
  return [{ ...stage, search: { ...search, known: unlessEmpty(known) } }];
}

/** Cuts allocations down to the points that did not pass when last tried, and that no live job is about to run. */
export function remaining(allocations: readonly Allocation[], earlier: readonly Sighting[]): Allocation[] {
  const began = ({ job, status }: Sighting): number => status?.startedAt ?? job.since;
  const oldestFirst = earlier.toSorted((a, b) => began(a) - began(b) || Number(a.job.id) - Number(b.job.id));
  const attempts = oldestFirst.flatMap(attemptsOf);
  const byPoint = groupBy(attempts, ({ point }) => point);
  const probed = [...new Set(attempts.flatMap(({ probe }) => probe?.conc ?? []))];
  return allocations.flatMap((allocation) => {
    const stages = allocation.stages.flatMap((stage) => {
      const { id, gates } = identityOf(allocation, stage);
      const settled: Settled = (point) => {
        const byName = groupBy(byPoint.get(point) ?? [], ({ benchmark }) => benchmark);
        const own = byName.get(allocation.benchmark);
        // A benchmark with no attempt of its own may have been renamed.
        return (own ? [own] : [...byName.values()]).map((each) => settling(each, gates)).find(Boolean);
      };
      if (isLoad(stage) && stage.search) return restOfSearch(stage, stage.search, id, probed, settled);
      const left = pointsOf(stage).filter((conc) => !settled(pointKey(id, stage, conc)));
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
