import { Problem } from '../problem.js';
import { Benchmark } from './benchmark.js';
import { workloadsOf } from './spec.js';

/**
 * One job and one load of the model for several workloads, which run in turn. The servers get the widest context, and
 * any other difference between them is an error. A call on the result applies to every workload.
 *
 * @example
 * shareServers('both', [base.fixedSeq(1024, 1024).conc([4, 8]), base.fixedSeq(8192, 1024).conc([4, 8])]);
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
