/** What each tier of a search found. The job chose the probes and the answer, and this holds them to the results. */
import { existsSync } from 'node:fs';
import { groupBy } from '../dsl/data.js';
import { describeLimits } from '../dsl/search.js';
import { maxFailedPercent } from '../dsl/sweeps.js';
import { causeOf } from './read.js';
import { requestFailure } from './requests.js';
import { hasPassed, type Named, type Point, type Result, type Search } from './result.js';
import type { LoadStep, Run } from './runs/run.js';
import { askedBy, isPoint, notBegun, readSearchRecord, searchFile, type SearchRecord } from './runs/search-record.js';

type Ending = Pick<Search, 'status' | 'outcome' | 'why'>;

function failedProbe(conc: number, point?: Point): Ending {
  const { cause = 'It left no result.', requests, step } = point ?? {};
  const isOverloaded = requests && step && requestFailure(requests, maxFailedPercent[step.kind]);
  const remedy =
    isOverloaded && step.search?.meet.some((limits) => !('failedPercent' in limits))
      ? ' To search on below a load at which requests fail, add failedPercent to the objectives.'
      : '';
  return {
    status: 'failed',
    outcome: 'failed probe',
    why: `The probe at concurrency ${conc} failed: ${cause}${remedy}`,
  };
}

/** Why there is no answer, if there is none. */
function interruption(
  run: Run,
  record: SearchRecord,
  points: readonly Point[],
  isSettled: boolean,
): Ending | undefined {
  const pointAt = (conc: number): Point | undefined => points.find((point) => point.conc === conc);
  const unsound = askedBy({ ...record, next: null }).find((conc) => pointAt(conc)?.status !== 'passed');
  // A job's status trails its search's record by a moment, in which the job may have been killed.
  if (unsound && (pointAt(unsound) || !run.failure)) return failedProbe(unsound, pointAt(unsound));
  if (isSettled && !unsound) return undefined;
  const failed = points.find((point) => !hasPassed(point));
  if (failed) return failedProbe(failed.conc, failed);
  const why = `${run.failure ?? 'The search did not end.'} \`--resume\` goes on from its probes.`;
  return { status: 'missing', outcome: /time limit/i.test(run.failure ?? '') ? 'out of time' : 'unfinished', why };
}

/** One result for each tier. `points` are the probes that this job ran. */
export function searchesOf(run: Run, step: LoadStep, points: readonly Point[]): Search[] {
  if (!step.search) return [];
  const asked = step.search.meet.map((limits) => ({
    run,
    step,
    conc: step.conc[0]!,
    objectives: describeLimits(limits),
  }));
  let record: SearchRecord;
  try {
    const file = searchFile(run.folder, step.part);
    record = existsSync(file) ? readSearchRecord(file) : notBegun(step.search);
  } catch (error) {
    const cause = causeOf(error);
    return asked.map((each) => ({ ...each, status: 'failed', outcome: 'unfinished', why: cause, cause, probes: [] }));
  }
  return asked.map((each, tier) => {
    const { outcome, conc, why = '' } = record.tiers[tier] ?? {};
    const probes = record.probes.map((probe) => ({
      conc: probe.conc,
      meets: probe.meets[tier] ?? false,
      ...(!isPoint(probe) && { overloaded: true }),
    }));
    const ending = interruption(run, record, points, outcome !== undefined);
    if (!ending) return { ...each, probes, status: 'passed', outcome: outcome!, why, found: conc ?? undefined };
    const cause = ending.why + (conc && !outcome ? ` The best probe so far is at ${conc}.` : '');
    return { ...each, probes, ...ending, why: cause, cause };
  });
}

const measurementOf = ({ run, step }: Result): string => `${run.benchmark}\0${step.settings.id}`;

const searchKey = (result: Result<LoadStep>): string => `${measurementOf(result)}\0${result.step.part}`;

/** The newest attempt at each set of objectives. One that got no answer lapses once a later job has searched. */
export function standingSearches(searches: readonly Search[], keepPasses = false): Search[] {
  return [...groupBy(searches, searchKey).values()].flatMap((attempts) =>
    [...groupBy(attempts, ({ objectives }) => objectives).values()]
      .map((own) => (keepPasses && own.findLast(hasPassed)) || own.at(-1)!)
      .filter((search) => hasPassed(search) || search.run === attempts.at(-1)!.run),
  );
}

/** Nobody asked for a probe in particular, so one that failed lapses if a later job's search does not rest on it. */
export function withoutLapsedProbes(points: readonly Point[], searches: readonly Search[]): Point[] {
  const newest = new Map(searches.map((search) => [searchKey(search), search]));
  return points.filter((point) => {
    const search = point.step.search && !hasPassed(point) && newest.get(searchKey(point));
    return (
      !search ||
      search.run === point.run ||
      search.probes.some(({ conc, overloaded }) => conc === point.conc && !overloaded)
    );
  });
}

/** Gives each probe the point that stands for it, which an earlier job may have run. */
export function withPoints(searches: readonly Search[], points: readonly Named<Point>[]): Named<Search>[] {
  const curves = groupBy(points, measurementOf);
  return searches.map((search) => {
    const curve = curves.get(measurementOf(search));
    const pointAt = (conc?: number): Named<Point> | undefined => curve?.find((point) => point.conc === conc);
    const probes = search.probes.map((probe) => (probe.overloaded ? probe : { ...probe, point: pointAt(probe.conc) }));
    const named = { ...search, probes, series: curve?.[0].series ?? search.run.benchmark };
    const best = pointAt(search.found);
    if (!best || hasPassed(best)) return { ...named, best };
    const ending = failedProbe(best.conc, best);
    return { ...named, ...ending, cause: ending.why, found: undefined };
  });
}
