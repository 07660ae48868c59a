import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { estimatesOf } from '../../results/cost/estimate.js';
import { readHistory } from '../../results/cost/history.js';
import { only, single } from '../results/support/runs.js';
import { timedRun } from '../results/support/timed.js';
import { type Measurement, seconds } from './measurement.js';

/** The worst history: all of one model, and no two runs with the same settings. */
export default async (): Promise<Measurement[]> => {
  const runs = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  const variant = (index: number) =>
    only(
      single
        .name(`tuned-${index % 100}`)
        .flags({ 'max-running-requests': 128 + index })
        .conc([4, 64]),
    );
  try {
    for (let job = 0; job < 3000; job++) timedRun(runs, variant(job), { job });
    const sweep = Array.from({ length: 20 }, (_, index) => variant(3000 + index));
    const value = await seconds(() => estimatesOf(sweep, readHistory([runs], sweep)), 3);
    return [{ name: 'estimates for 20 jobs from 3,000 runs', value, unit: 's', atMost: 3 }];
  } finally {
    rmSync(runs, { recursive: true });
  }
};
