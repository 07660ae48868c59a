import { groupBy } from '../dsl/data.js';
import { measure } from './measure.js';
import { powerFailure } from './power/energy.js';
import { srtctlProducer } from './power/telemetry.js';
import { unprovenNotes } from './proof.js';
import type { Evaluation, Named, Point, Result } from './result.js';
import { type Fault, findRuns } from './runs/find-runs.js';
import type { Run } from './runs/run.js';
import { named } from './series.js';

export interface Collection {
  readonly runs: readonly Run[];
  readonly points: readonly Named<Point>[];
  readonly evals: readonly Named<Evaluation>[];
  readonly faults: readonly Fault[];
  /** Worth saying, but no failure. */
  readonly notes: readonly string[];
}

const merit = { missing: 0, failed: 1, passed: 2 };
const pointOf = ({ run, step, conc }: Result): string => [run.benchmark, step.settings.id, conc].join('\0');

const gateOf = ({ run, step }: Result): unknown =>
  step.kind === 'eval' ? step.thresholdOf(step.suite) : (run.power?.required ?? false);

/** Each point's attempts, oldest first. A pass under another gate says nothing of the one that now applies. */
function attemptsIn<T extends Result>(results: readonly T[]): T[][] {
  return [...groupBy(results, pointOf).values()].map((attempts) =>
    attempts.filter((attempt) => gateOf(attempt) === gateOf(attempts.at(-1)!)),
  );
}

/** Keeps each point's last pass, which is also what `submit --resume` goes by. Without one, its last failure. */
function standing<T extends Result>(results: readonly T[]): T[] {
  return attemptsIn(results).map((attempts) =>
    attempts.reduce((best, next) => (merit[next.status] >= merit[best.status] ? next : best)),
  );
}

/** An earlier pass stands, but must not hide that the same settings have failed since. */
function laterFailures(results: readonly Result[]): string[] {
  return attemptsIn(results).flatMap((attempts) => {
    const pass = attempts.findLast(({ status }) => status === 'passed');
    const last = attempts.findLast(({ status }) => status !== 'missing');
    if (!pass || !last || last === pass) return [];
    const point = `${pass.run.benchmark} at concurrency ${pass.conc}`;
    return `${point} passed in job ${pass.run.jobId}, which is shown, but failed in job ${last.run.jobId}: ${last.cause}`;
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
      ? [`Points that were asked for more than once show their last pass, if any (${superseded} left out).`]
      : []),
    ...badPower,
    ...(ownPower
      ? ["Power is from benchsmith's sampler. InferenceX accepts multi-node power only from srtctl's."]
      : []),
  ];
}

/** Reads and judges every run in or under these folders. */
export async function collect(paths: readonly string[]): Promise<Collection> {
  const { runs, faults } = findRuns(paths);
  const measured = [];
  for (const run of runs) measured.push({ run, ...(await measure(run)) });
  const allPoints = measured.flatMap(({ points }) => points);
  const allEvals = measured.flatMap(({ evals }) => evals);
  const [points, evals] = [standing(allPoints), standing(allEvals)];

  const kept = new Set<Result>([...points, ...evals]);
  for (const { run, strays, ...own } of measured) {
    const { folder, failure } = run;
    const results = [...own.points, ...own.evals];
    for (const file of strays) faults.push({ folder, cause: `${file} is a result that the job was not asked for.` });
    // A failed job that no point accounts for still must not read as green.
    const unexplained = results.every(({ status }) => status === 'passed');
    const current = results.length === 0 || results.some((result) => kept.has(result));
    if (failure && unexplained && current) faults.push({ folder, cause: failure });
    else if (results.length === 0) faults.push({ folder, cause: 'The job ran no workload whose results can be read.' });
  }
  const superseded = allPoints.length + allEvals.length - kept.size;
  const notes = [
    ...laterFailures([...allPoints, ...allEvals]),
    ...notesOn(points, superseded),
    ...unprovenNotes([...points, ...evals]),
  ];
  return { runs, points: named(points), evals: named(evals), faults, notes };
}

export function failuresIn({ points, evals }: Collection): Named<Result>[] {
  return [...points, ...evals].filter(({ status }) => status !== 'passed');
}

export function isSound(collection: Collection): boolean {
  return collection.faults.length === 0 && failuresIn(collection).length === 0;
}
