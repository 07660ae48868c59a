import { groupBy } from '../dsl/data.js';
import { roundOf } from '../dsl/schema/stage.js';
import { measure, unexplainedFailure } from './measure.js';
import { powerFailure } from './power/energy.js';
import { srtctlProducer } from './power/telemetry.js';
import { describeProfile } from './profiles.js';
import { unprovenNotes, unverifiedNotes } from './proof.js';
import { overRounds } from './repeats.js';
import { type Evaluation, hasPassed, type Named, type Point, type Result, type Search } from './result.js';
import { type Fault, findRuns } from './runs/find-runs.js';
import type { Run } from './runs/run.js';
import { standingSearches, withoutLapsedProbes, withPoints } from './searches.js';
import { named } from './series.js';

export interface Collection {
  readonly runs: readonly Run[];
  readonly points: readonly Named<Point>[];
  readonly evals: readonly Named<Evaluation>[];
  readonly searches: readonly Named<Search>[];
  /** The jobs that measure nothing, as those of `serve` do. */
  readonly others: readonly Run[];
  /** Every job's points, evals and profiles, and those of them that no later job has measured again. */
  readonly attempts: readonly Result[];
  readonly standing: ReadonlySet<Result>;
  readonly faults: readonly Fault[];
  /** Worth saying, but no failure. */
  readonly notes: readonly string[];
}

export interface Choice {
  /** Lets a point's last pass stand though a later attempt did not pass. */
  readonly keepPasses?: boolean;
  /** Runs to pass over. */
  readonly except?: (run: Run) => boolean;
}

const pointOf = ({ run, step, conc }: Result): string => [run.benchmark, step.settings.id, conc].join('\0');

const gateOf = ({ run, step }: Result): unknown =>
  step.kind === 'eval' ? step.thresholdOf(step.suite) : (run.power?.required ?? false);

/** Each point's attempts, oldest first. A pass under another gate says nothing of the one that now applies. */
function attemptsIn<T extends Result>(results: readonly T[]): T[][] {
  return [...groupBy(results, (result) => `${pointOf(result)}\0${roundOf(result.step)}`).values()].map((attempts) =>
    attempts.filter((attempt) => gateOf(attempt) === gateOf(attempts.at(-1)!)),
  );
}

/** Each point's newest attempt, which is also what `submit --resume` goes by. */
function standing<T extends Result>(results: readonly T[], { keepPasses }: Choice): T[] {
  return attemptsIn(results).map((attempts) => (keepPasses && attempts.findLast(hasPassed)) || attempts.at(-1)!);
}

/** Where a point has passed before but not in its newest attempt, both jobs are named. */
function lapses(results: readonly Result[], { keepPasses }: Choice): string[] {
  return attemptsIn(results).flatMap((attempts) => {
    const [pass, last] = [attempts.findLast(hasPassed), attempts.at(-1)!];
    if (!pass || last === pass) return [];
    const passed = `${pass.run.benchmark} at concurrency ${pass.conc} passed in job ${pass.run.jobId}`;
    return keepPasses
      ? `${passed}, which is shown, but not in job ${last.run.jobId}: ${last.cause}`
      : `${passed}, but not in the later job ${last.run.jobId}. \`collect --keep-passes\` shows that pass.`;
  });
}

function notesOn(points: readonly Point[], superseded: number): string[] {
  const ownPower = points.some(
    ({ energy, step }) => energy?.producer && energy.producer !== srtctlProducer && step.labels.multinode,
  );
  const badPower = points.flatMap(({ run, conc, status, energy }) => {
    const failure = status === 'passed' && energy && powerFailure(energy);
    return failure ? [`Job ${run.jobId}, concurrency ${conc}: ${failure}`] : [];
  });
  return [
    ...(superseded > 0
      ? [`Points that were asked for more than once show one attempt each (${superseded} left out).`]
      : []),
    ...badPower,
    ...(ownPower
      ? ["Power is from benchsmith's sampler. InferenceX accepts multi-node power only from srtctl's."]
      : []),
  ];
}

/** Reads and judges every run in or under these folders. */
export async function collect(paths: readonly string[], choice: Choice = {}): Promise<Collection> {
  const { runs: found, others, faults } = findRuns(paths);
  const runs = found.filter((run) => !choice.except?.(run));
  const measured = [];
  for (const run of runs) measured.push({ run, ...(await measure(run)) });
  const allPoints = measured.flatMap(({ points }) => points);
  const allEvals = measured.flatMap(({ evals }) => evals);
  const allSearches = measured.flatMap(({ searches }) => searches);
  const asked = withoutLapsedProbes(allPoints, allSearches);
  const [rounds, evals] = [standing(asked, choice), standing(allEvals, choice)];
  const sound = groupBy(allPoints.filter(hasPassed), pointOf);
  const points = named(
    [...groupBy(rounds, pointOf)].map(([key, own]) => ({ ...overRounds(own), history: sound.get(key) })),
  );
  const searches = standingSearches(allSearches, choice.keepPasses);

  const allProfiles = measured.flatMap((each) => each.profiles);
  const profiles = standing(allProfiles, choice);
  for (const each of profiles)
    if (!hasPassed(each)) faults.push({ folder: each.run.folder, cause: describeProfile(each) });

  const kept = new Set<Result>([...rounds, ...evals, ...searches, ...profiles]);
  const replaced: string[] = [];
  for (const { run, strays, ...own } of measured) {
    const { folder, failure } = run;
    const results = [...own.points, ...own.evals, ...own.searches, ...own.profiles];
    for (const file of strays) faults.push({ folder, cause: `${file} is a result that the job was not asked for.` });
    const current = results.length === 0 || results.some((result) => kept.has(result));
    const unexplained = current && unexplainedFailure(run, results);
    if (unexplained) faults.push({ folder, cause: unexplained });
    else if (results.length === 0) faults.push({ folder, cause: 'The job ran no workload whose results can be read.' });
    else if (failure && results.every((result) => hasPassed(result) || !kept.has(result))) {
      replaced.push(`Job ${run.jobId} (${run.allocation}) did not pass, and other jobs stand in for it: ${failure}`);
    }
  }
  const superseded = allPoints.length + allEvals.length - rounds.length - evals.length;
  const notes = [
    ...lapses([...asked, ...allEvals], choice),
    ...replaced,
    ...searches.filter(hasPassed).map(({ run, objectives, why }) => `${run.benchmark}, ${objectives}: ${why}`),
    ...profiles.filter(hasPassed).map(describeProfile),
    ...notesOn(rounds, superseded),
    ...unprovenNotes([...rounds, ...evals]),
    ...unverifiedNotes([...points, ...evals]),
  ];
  const attempts = [...allPoints, ...allEvals, ...allProfiles];
  const made = attempts.filter(({ status }) => status !== 'missing');
  return {
    runs,
    points,
    evals: named(evals),
    searches: withPoints(searches, points),
    others,
    attempts,
    standing: new Set([...kept, ...standing(made, choice)]),
    faults,
    notes,
  };
}

export function failuresIn({ points, evals, searches }: Collection): Named<Result>[] {
  return [...points, ...evals, ...searches].filter((result) => !hasPassed(result));
}

export function isSound(collection: Collection): boolean {
  return collection.faults.length === 0 && failuresIn(collection).length === 0;
}
