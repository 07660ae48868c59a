/** Whatever comes between Slurm and `submit`, a queued job is found and keeps its snapshot. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });
const setPartition = (state: string) => slurm.run('scontrol', ['update', 'PartitionName=main', `State=${state}`]);
const queued = () => slurm.run('squeue', ['--noheader', '--format=%j']);
beforeEach(async () => void (await setPartition('DOWN')));
afterEach(async () => void (await slurm.run('scancel', ['--partition=main'])));

const timedOut = `echo 'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation' >&2; exit 1`;
const unanswered = `/usr/bin/sbatch "$@" >/dev/null; ${timedOut}`;
const one = `on().name('a').conc(1)`;

test('a job that Slurm took without saying so counts as submitted, and runs', async () => {
  const site = await lab(slurm, one);
  const { exitCode, stderr, stdout } = await site.benchsmith(['submit'], {
    ...instant,
    commands: { sbatch: unanswered },
  });
  expect(exitCode, stderr).toBe(0);
  await setPartition('UP');
  expect((await site.jobsIn(stdout)[0].wait()).status.state).toBe('passed');
});

test('while squeue is down too, the snapshot stays, and the job is found afterwards', async () => {
  const site = await lab(slurm, one);
  const failed = await site.benchsmith(['submit'], { commands: { sbatch: unanswered, squeue: 'exit 1' } });
  expect(failed.exitCode).toBe(1);
  expect(failed.stderr).toContain('Slurm may have taken a');
  expect(failed.stderr).not.toContain('Not submitted');
  expect(await site.status()).toMatchObject([{ name: 'a', state: 'pending' }]);
});

test('a job that Slurm never took is submitted by --resume, and only a refusal discards its snapshot', async () => {
  const site = await lab(slurm, one);
  const snapshots = () => readdirSync(join(site.folder, 'runs/.submitted'));
  await site.benchsmith(['submit'], { commands: { sbatch: 'exec /usr/bin/sbatch --constraint=none "$@"' } });
  expect(snapshots()).toEqual([]);
  await site.benchsmith(['submit'], { commands: { sbatch: timedOut } });
  expect(snapshots()).toHaveLength(1);
  await site.benchsmith(['submit', '--resume']);
  expect(await queued()).toBe('a');
});

test('the job of a killed submit is found, and can be cancelled', async () => {
  const site = await lab(slurm, one);
  await site.benchsmith(['submit', '--job-name=runner'], {
    commands: { sbatch: '/usr/bin/sbatch "$@"; kill -KILL $PPID' },
  });
  expect(await queued()).toBe('runner');
  await site.benchsmith(['cancel', '*']);
  expect(await queued()).toBe('');
});

test('the job of a submit that was killed under srtctl is found', async () => {
  const site = await lab(slurm, `on({ containers: 'pyxis' }).name('a').image('a:1').conc(1)`);
  const srtctl = `sbatch -J "$RUNNER_NAME" --wrap true; : >taken; kill -KILL $PPID`;
  await site.benchsmith(['submit', '--via=srtctl'], { commands: { srtctl } });
  expect(existsSync(join(site.folder, 'taken'))).toBe(true);
  expect(await site.status()).toMatchObject([{ name: 'a', state: 'pending' }]);
});
