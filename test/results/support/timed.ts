/** Run folders whose status says how long everything took. */
import { clientSteps } from '../../../dsl/clients/index.js';
import { sum } from '../../../dsl/data.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { partOf } from '../../../dsl/schema/stage.js';
import { start } from './files.js';
import { pointFile, type RunOptions, writeRun } from './runs.js';

export function timeline(job: number, phases: Record<string, number | undefined>) {
  const startedAt = start + job / 1000;
  let now = startedAt;
  const list = Object.entries(phases).map(([name, seconds]) => {
    now += seconds ?? 0;
    return { name, startedAt: now - (seconds ?? 0), seconds };
  });
  return { startedAt, phases: list, endedAt: list.at(-1)!.seconds === undefined ? undefined : now };
}

export interface Pace extends RunOptions {
  /** Of each point. */
  seconds?: (conc: number) => number;
  before?: Record<string, number>;
  /** As the first release wrote it, with no time for each point. */
  isOld?: boolean;
}

/** A job that passed: 600 seconds to start, 10 for each client to set up, its points, and 20 to end. */
export function timedRun(parent: string, allocation: Allocation, pace: Pace = {}) {
  const { job = 1, seconds = (conc) => 100 * Math.sqrt(conc), before = { workers: 600 }, isOld, status } = pace;
  const stages = clientSteps(allocation).map(({ name }, at) => [
    name,
    10 + sum(allocation.stages[at]!.conc.map(seconds)),
  ]);
  const points = allocation.stages.flatMap((stage) =>
    stage.conc.map((conc) => ({
      ...{ stage: stage.kind, suite: stage.kind === 'eval' ? stage.suite : undefined, part: partOf(stage), conc },
      ...{ status: 'passed', seconds: isOld ? undefined : seconds(conc) },
      file: { fixedSeq: pointFile(allocation, conc).slice('logs/'.length), eval: 'eval_results/results_1.json' }[
        stage.kind
      ],
    })),
  );
  const times = timeline(job, { ...before, ...Object.fromEntries(stages), teardown: 20 });
  return writeRun(parent, allocation, { ...pace, status: { ...times, points, ...status } });
}
