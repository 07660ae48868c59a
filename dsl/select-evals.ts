import { z } from 'zod';
import { evalRequest } from './builder/arguments.js';
import { Benchmark } from './builder/benchmark.js';
import type { EvalOptions } from './builder/options.js';
import { type Spec, withWorkloads, workloadsOf } from './builder/spec.js';
import type { Suite, SuiteName } from './builder/suites.js';
import { groupBy } from './data.js';
import { type EvalRule, markEvals } from './inferencex/eval-marks.js';
import { rowsOf } from './inferencex/rows.js';
import { Problem } from './problem.js';
import { resolve } from './resolve/resolve.js';
import type { Allocation } from './schema/allocation.js';
import { parse } from './schema/parse.js';
import { searchOf, type Stage } from './schema/stage.js';

export interface SelectionOptions extends Omit<EvalOptions, 'conc'> {
  /**
   * How multi-node benchmarks are chosen. `highest`, the default, takes each topology's highest concurrency. `median`
   * takes one benchmark per model, runner, framework, precision, speculation and DP attention, at its median.
   */
  readonly rule?: EvalRule;
  /** Default: `gsm8k`. */
  readonly suite?: SuiteName | Suite;
  /** Choose among trace replays too. Default: false. */
  readonly agentic?: boolean;
}

/** A benchmark that does not resolve is passed over here, since generation reports it at its own line. */
function allocationsOf(benchmark: Benchmark): Allocation[] {
  try {
    return resolve(benchmark);
  } catch (error) {
    if (error instanceof Problem) return [];
    throw error;
  }
}

/** Tells apart the workloads that share servers. */
const isWorkloadOf = ({ workload }: Spec, stage: Stage): boolean =>
  workload?.kind === 'fixedSeq'
    ? 'isl' in stage && stage.isl === workload.isl && stage.osl === workload.osl
    : stage.kind !== 'fixedSeq';

/**
 * Returns the benchmarks, with evals added to those that InferenceX would choose: among the 8192/1024 ones, at
 * concurrency 16 or more. A benchmark's own evals stay. Export the result in place of the originals.
 *
 * @example
 * export default selectEvals([lowLatency, highThroughput], { rule: 'median' });
 */
export function selectEvals(benchmarks: readonly Benchmark[], options: SelectionOptions = {}): Benchmark[] {
  const { rule = 'highest', suite = 'gsm8k', agentic, ...settings } = options;
  const request = evalRequest(suite, settings);
  const owners = new Map(
    benchmarks.flatMap((benchmark) => allocationsOf(benchmark).map((each) => [each, benchmark] as const)),
  );
  const rows = rowsOf([...owners.keys()].filter(({ stages }) => stages[0]?.kind !== 'eval')).filter(
    ({ stage }) => !searchOf(stage),
  );
  const marks = markEvals(
    rows.map(({ row }) => row),
    parse(z.enum(['highest', 'median']), rule, 'rule'),
    agentic,
  );
  const chosen = groupBy(marks, ([index]) => owners.get(rows[index]!.allocation));

  return benchmarks.map((benchmark) => {
    const own = chosen.get(benchmark);
    if (!own) return benchmark;
    const workloads = workloadsOf(benchmark.spec).map((spec) => {
      const asked = spec.evals
        .filter((each) => each.suite === request.suite)
        .flatMap(({ conc }) => conc ?? Math.max(...(spec.conc ?? [])));
      const added = own
        .filter(([index, conc]) => isWorkloadOf(spec, rows[index]!.stage) && !asked.includes(conc))
        .map(([, conc]) => ({ ...request, conc: [conc] }));
      return { ...spec, evals: [...spec.evals, ...added] };
    });
    return new Benchmark(withWorkloads(benchmark.spec, workloads));
  });
}
