import { Problem } from '../problem.js';
import { Benchmark } from './benchmark.js';
import { workloadsOf } from './spec.js';

/**
 * Runs several workloads in turn in one job, on one load of the model. The results are filed under `name`.
 *
 * - The workloads may be sweeps, searches or repeats, but not `.custom()`.
 * - The servers get the widest context, and the job gets the longest time limit. Any other difference between the
 *   benchmarks' servers is an error that names the setting.
 * - A call on the result, such as `.slurm()`, applies to every workload.
 * - An eval that several workloads ask for runs once.
 * - The first workload writes to `logs/`. Each later one has a folder of its own, such as `logs/8k1k/`.
 *
 * @example
 * ```ts
 * const base = cluster('mi355x').agg(tp8);
 * shareServers('both', [base.fixedSeq(1024, 1024).conc([4, 8]), base.fixedSeq(8192, 1024).conc([4, 8])]);
 * ```
 * The script has:
 * ```sh
 * #SBATCH --job-name=both
 * stage fixed-sequence --node 0 ...
 * stage fixed-sequence-8k1k --node 0 ...
 * ```
 */
export function shareServers<B extends Benchmark>(name: string, benchmarks: readonly B[]): B {
  if (!Array.isArray(benchmarks) || benchmarks.length === 0 || !benchmarks.every((each) => each instanceof Benchmark)) {
    throw new Problem(
      'invalid-value',
      "shareServers() takes a name and a list of benchmarks: shareServers('both', [a, b]).",
    );
  }
  const [first, ...others] = benchmarks.flatMap(({ spec }) => workloadsOf(spec));
  const axes = first!.axes?.filter(({ axis, value }) =>
    others.every((other) => other.axes?.some((each) => each.axis === axis && each.value === value)),
  );
  return new Benchmark({ ...first!, axes, others }).name(name) as B;
}
