import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { estimatesFor, withFittedTimes } from '../../../cli/jobs/saving/estimates.js';
import { submit } from '../../../cli/jobs/submit.js';
import { diffFormats } from '../../../cli/review/format-diff.js';
import { diffPlans } from '../../../dsl/diff/diff.js';
import { sbatchScript } from '../../../generators/sbatch/script.js';
import { forecastOf } from '../../../results/cost/forecast.js';
import { timedRun, timeline } from '../../results/support/timed.js';
import { labProject } from './lab.js';

const printed = { log: '', error: '' };
beforeEach(() => {
  vi.stubEnv('PATH', '/nowhere');
  for (const stream of ['log', 'error'] as const) {
    printed[stream] = '';
    vi.spyOn(console, stream).mockImplementation((text) => (printed[stream] += `${text}\n`));
  }
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** `known` has run before, for 30 minutes. */
async function project(known = '') {
  const site = await labProject(
    `on().name('known').conc(4)${known}, on().name('tuned').conc(4).flags({ 'page-size': 64 }), on().name('new').fixedSeq(200, 10).conc(4)`,
  );
  timedRun(
    join(site.folder, 'runs'),
    site.allocations.find(({ name }) => name === 'known')!,
    { seconds: () => 1170 },
  );
  return { ...site, options: { ...site.options, via: 'sbatch' as const } };
}

test('--dry-run and diff give the estimate beside the ceiling, and what it rests on', async () => {
  const { options, allocations } = await project();
  await submit([], { ...options, dryRun: true });
  expect(printed.log).toMatchInlineSnapshot(`
    "Allocation  Cluster  Nodes  GPUs  Stages       Limit     GPU-hours  Expected  Expected GPU-hours  Rests on
    known       lab          1     8  100x10 at 4  08:00:00         64  30m                        4  1 run of the same measurement
    tuned       lab          1     8  100x10 at 4  08:00:00         64  30m                        4  1 run of the same question on other settings
    new         lab          1     8  200x10 at 4  08:00:00         64  -                          -  no history
    3 jobs on 3 nodes in all: at most 192 GPU-hours.
    Expected for the 2 jobs with history: about 8 GPU-hours, in 1h of job time in all, the longest 30m.
    That rests on 1 earlier run of the same measurement (1 job); 1 earlier run of the same question on other settings (1 job).
    With the ceiling of the 1 job with no history, the total is up to 72 GPU-hours.
    "
  `);

  const diff = {
    ...diffPlans([], allocations),
    estimate: forecastOf(allocations, estimatesFor(allocations, options.out)),
  };
  for (const shown of [diffFormats.text(diff), diffFormats.markdown(diff)]) {
    expect(shown).toMatch(/at most 192 GPU-hours\.\sExpected for the 2 jobs with history: about 8 GPU-hours/);
    expect(shown).toContain('known: 30m, 4 GPU-hours, from 1 run of the same measurement');
  }
  expect(JSON.parse(diffFormats.json(diff))).toMatchObject({
    gpuHours: 192,
    estimate: { gpuHours: 8, unknown: { gpuHours: 64 } },
  });
});

test.each([
  ['', true, '00:45:00'],
  ['', 0, '00:40:00'],
  ['', 200, '01:30:00'],
  [".slurm({ timeLimit: '00:35:00' })", true, '00:35:00'],
  [".slurm({ directives: { time: '2:00:00' } })", true, '00:45:00'],
] as const)('--fit-time shortens only a limit that history vouches for: %s %s', async (known, fitTime, limit) => {
  const { options, allocations } = await project(known);
  const fitted = withFittedTimes(allocations, estimatesFor(allocations, options.out), { fitTime });
  const limits = fitted.map((each) => [each.name, /--time=(.*)/.exec(sbatchScript(each))![1]]);
  expect(Object.fromEntries(limits)).toEqual({ known: limit, tuned: '08:00:00', new: '08:00:00' });
  expect(printed.error).toContain('new keeps 08:00:00: it has no history.');
});

test('a fitted limit allows for the slowest like run, and none is fitted after a job has run out of time', async () => {
  const { options, allocations, folder } = await project();
  const known = allocations.filter(({ name }) => name === 'known');
  const again = (job: number, seconds: number, status?: Record<string, unknown>) => {
    timedRun(join(folder, 'runs'), known[0]!, { job, seconds: () => seconds, status });
    return withFittedTimes(known, estimatesFor(known, options.out), { fitTime: true })[0]!.slurm.timeLimit;
  };
  expect(again(2, 1170)).toBe('00:45:00');
  expect(again(3, 2970)).toBe('01:15:00');
  const points = [{ stage: 'fixedSeq', conc: 4, status: 'missing' }];
  expect(again(4, 0, { state: 'timeout', points, ...timeline(4, { images: 4500 }) })).toBe('08:00:00');
  expect(printed.error).toContain('known keeps 08:00:00: its last job reached its time limit.');
  expect(again(5, 1170)).toBe('01:15:00');
});

test('--budget counts estimates, and ceilings where there are none', async () => {
  const { options, folder } = await project();
  await submit([], { ...options, dryRun: true, budget: 72 });
  expect(printed.error).toContain('within the budget of 72');
  for (const dryRun of [true, false])
    await expect(submit([], { ...options, dryRun, budget: 71 })).rejects.toThrow(
      /72 GPU-hours, by the estimate for 2 jobs and by the ceiling for 1 job with no history.*\n {2}new: 64 GPU-hours/,
    );
  expect(existsSync(join(folder, 'runs/.submitted'))).toBe(false);
});
