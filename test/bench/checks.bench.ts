import { planChecks } from '../../dsl/checks/index.js';
import { cluster, dep8, tp8 } from '../../dsl/index.js';
import { findingsIn } from '../../dsl/plan.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { type Measurement, seconds } from './measurement.js';

export default async function (): Promise<Measurement[]> {
  const benchmark = cluster('mi355x').disagg({ prefill: tp8, decode: dep8 }).fixedSeq(8192, 1024).conc(512);
  const [allocation] = resolve(benchmark.speculate({ method: 'mtp', steps: 1 }));
  const runs = Array.from({ length: 3 }, () => Array.from({ length: 5000 }, () => ({ ...allocation! })));
  const value = await seconds((run) => {
    for (const each of runs[run]!) findingsIn(each, []);
    for (const check of planChecks) Array.from(check(runs[run]!));
  }, runs.length);
  return [{ name: 'all checks on 5,000 allocations', value, unit: 's', atMost: 3 }];
}
