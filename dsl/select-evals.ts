import { z } from 'zod';
import { evalRequest } from './builder/arguments.js';
import { Benchmark } from './builder/benchmark.js';
import type { EvalOptions } from './builder/options.js';
import type { Suite, SuiteName } from './builder/suites.js';
import { groupBy } from './data.js';
import { type EvalRule, markEvals } from './inferencex/eval-marks.js';
import { rowsOf } from './inferencex/rows.js';
import { Problem } from './problem.js';
import { resolve } from './resolve/resolve.js';
import type { Allocation } from './schema/allocation.js';
import { parse } from './schema/parse.js';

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
  const rows = rowsOf([...owners.keys()].filter(({ stages }) => stages[0]?.kind !== 'eval'));
  const marks = markEvals(
    rows.map(({ row }) => row),
    parse(z.enum(['highest', 'median']), rule, 'rule'),
    agentic,
  );
  const chosen = groupBy(marks, ([index]) => owners.get(rows[index]!.allocation));

  return benchmarks.map((benchmark) => {
    const { spec } = benchmark;
    const own = spec.evals
      .filter((each) => each.suite === request.suite)
      .flatMap(({ conc }) => conc ?? Math.max(...(spec.conc ?? [])));
    const added = (chosen.get(benchmark) ?? [])
      .filter(([, conc]) => !own.includes(conc))
      .map(([, conc]) => ({ ...request, conc: [conc] }));
    return added.length === 0 ? benchmark : new Benchmark({ ...spec, evals: [...spec.evals, ...added] });
  });
}
