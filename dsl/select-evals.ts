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

/** How `selectEvals()` chooses, and the options of the evals that it adds. */
export interface SelectionOptions extends Omit<EvalOptions, 'conc'> {
  /** How multi-node benchmarks are chosen. Default: `highest`. */
  readonly rule?: EvalRule;
  /** The eval to add, as for `.eval()`. Default: `gsm8k`. */
  readonly suite?: SuiteName | Suite;
  /** Chooses among trace replays too. Default: `false`. */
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
 * Returns the benchmarks, with evals added where InferenceX would run them: among the 8192/1024 points at concurrency
 * 16 or more. Export the result in place of the originals. A benchmark's own `.eval()` always runs. A search has no
 * points to choose among.
 *
 * | Benchmarks | Grouped by | Evaluated at |
 * | --- | --- | --- |
 * | Single-node | Model, runner, framework, precision, speculation and DP attention | The highest and the median concurrency |
 * | Multi-node, `rule: 'highest'` | Topology | The highest |
 * | Multi-node, `rule: 'median'` | As single-node, with each role's DP attention | The median of the benchmark with the highest |
 * | Trace replays, with `agentic: true` | Topology, or on one node by model, runner, framework and precision | The highest |
 *
 * @example
 * ```ts
 * const base = cluster('mi355x').fixedSeq(8192, 1024);
 * selectEvals([base.disagg({ prefill: tp8, decode: tp8 }).conc(doubling(1, 128))], { limit: 200 });
 * ```
 * This adds a script:
 * ```sh
 * EVAL_CONC=128   # ...-8k1k-gsm8k.sbatch
 * EVAL_LIMIT=200
 * ```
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
