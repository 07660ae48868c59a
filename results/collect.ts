import { measure } from './measure.js';
import { powerFailure } from './power/energy.js';
import { srtctlProducer } from './power/telemetry.js';
import type { Evaluation, Point, Result } from './result.js';
import { type Fault, findRuns } from './runs/find-runs.js';
import type { Run } from './runs/run.js';

/** `series` is the benchmark's name, with a number where its settings changed from one run to another. */
export type Named<T extends Result> = T & { readonly series: string };

export interface Collection {
  readonly runs: readonly Run[];
  readonly points: readonly Named<Point>[];
  readonly evals: readonly Named<Evaluation>[];
  readonly faults: readonly Fault[];
  /** Worth saying, but no failure. */
  readonly notes: readonly string[];
}

/** Keeps the last attempt at each point with like settings. A job that never reached a point is not an attempt. */
function latest<T extends Result>(results: readonly T[]): T[] {
  const kept = new Map<string, T>();
  for (const result of results) {
    const key = [result.run.benchmark, result.step.settings.id, result.conc].join('\0');
    const earlier = kept.get(key);
    if (result.status !== 'missing' || !earlier || earlier.status === 'missing') kept.set(key, result);
  }
  return [...kept.values()];
}

/** Numbers, in order of time, the different settings that one stage of one allocation has been run with. */
function named<T extends Result>(results: readonly T[]): Named<T>[] {
  const stageOf = ({ run, step }: Result): string =>
    [run.allocation, step.labels.env.RUNNER_TYPE, step.kind === 'eval' ? step.suite : step.workload].join('\0');
  const variants = new Map<string, string[]>();
  const varied = new Set<string>();
  for (const result of results) {
    const ids = variants.get(stageOf(result)) ?? [];
    if (!ids.includes(result.step.settings.id)) variants.set(stageOf(result), [...ids, result.step.settings.id]);
    if (ids.length > 0 && ids[0] !== result.step.settings.id) varied.add(result.run.benchmark);
  }
  const order = new Intl.Collator('en', { numeric: true });
  return results
    .map((result) => {
      const { benchmark } = result.run;
      const variant = variants.get(stageOf(result))!.indexOf(result.step.settings.id) + 1;
      return { ...result, series: varied.has(benchmark) ? `${benchmark} (variant ${variant})` : benchmark };
    })
    .sort((a, b) => order.compare(a.series, b.series) || a.conc - b.conc);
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
      ? [`Points that were asked for more than once show their last attempt (${superseded} left out).`]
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
  const [points, evals] = [latest(allPoints), latest(allEvals)];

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
  return { runs, points: named(points), evals: named(evals), faults, notes: notesOn(points, superseded) };
}

export function failuresIn({ points, evals }: Collection): Named<Result>[] {
  return [...points, ...evals].filter(({ status }) => status !== 'passed');
}

export function isSound(collection: Collection): boolean {
  return collection.faults.length === 0 && failuresIn(collection).length === 0;
}
