import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { until } from './support/job.js';
import { lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });
const queued = () => slurm.run('squeue', ['--noheader', '--sort=j', '--format=%j']);
beforeEach(async () => void (await slurm.run('scontrol', ['update', 'PartitionName=main', 'State=DOWN'])));
afterEach(async () => void (await slurm.run('scancel', ['--partition=main'])));

const three = `...['a', 'b', 'c'].map((name, index) => on().name(name).conc(index + 1))`;

test('two that start together submit each allocation once', async () => {
  const site = await lab(slurm, three);
  const commands = { sbatch: 'sleep 1; exec /usr/bin/sbatch "$@"' };
  const both = await Promise.all([1, 2].map(() => site.benchsmith(['submit', '--resume'], { commands })));
  expect(both.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  expect(await queued()).toBe('a\nb\nc');
});

test('a job that was held back loses the points that another command has submitted since', async () => {
  const site = await lab(
    slurm,
    `on().name('a').conc(1), on().name('b').conc(2).eval('gsm8k', { afterThroughput: true })`,
  );
  const holding = site.benchsmith(['submit', '--resume', '--max-jobs=1']);
  await until(async () => (await queued()) === 'a', 300);
  await site.benchsmith(['submit', '--resume', '--eval-only', '--job-name=eval']);
  await site.benchsmith(['cancel', '*']);
  expect((await holding).exitCode).toBe(0);
  const plan = await slurm.run('bash', ['-c', 'script=$(squeue -h -o %o); cat "${script%/*/*}/plan.json"']);
  expect(JSON.parse(plan).allocations).toMatchObject([{ name: 'b', stages: [{ kind: 'fixedSeq' }] }]);
});

test('--resume waits for a job that a killed submit left on its way to Slurm', async () => {
  const site = await lab(slurm, `on().name('a').conc(1)`);
  const sbatch = `kill -KILL $PPID; until [[ -e go ]]; do sleep 0.1; done; exec /usr/bin/sbatch "$@"`;
  await site.benchsmith(['submit', '--job-name=runner'], { commands: { sbatch } });
  const resuming = site.benchsmith(['submit', '--resume']);
  let said = '';
  resuming.stderr.on('data', (data) => (said += data));
  await until(() => /Waiting|Submitted/.test(said));
  writeFileSync(join(site.folder, 'go'), '');
  expect(await resuming).toMatchObject({ exitCode: 0, stdout: '' });
  expect(await queued()).toBe('runner');
  await site.benchsmith(['cancel', '*']);
  expect(await queued()).toBe('');
});
