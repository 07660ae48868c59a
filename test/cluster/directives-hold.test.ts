import { expect, test } from 'vitest';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });
const inMain = `on().name('a').slurm({ partition: 'main' }).conc(1)`;
const addPartition = (name: string) => slurm.run('scontrol', ['create', `PartitionName=${name}`, 'Nodes=ALL']);

test("submit drops the submitter's Slurm variables, but for a default that the script leaves open", async () => {
  await addPartition('other');
  const site = await lab(slurm, inMain);
  const dropped = { SBATCH_PARTITION: 'other', SBATCH_REQUEUE: '1', SBATCH_TIMELIMIT: '7', SLURM_CPUS_PER_TASK: '2' };
  const env = { ...dropped, SBATCH_ACCOUNT: 'site' };
  const { stdout, stderr } = await site.benchsmith(['submit'], { ...instant, env });
  const job = await site.jobsIn(stdout)[0].wait();
  expect(await slurm.run('scontrol', ['show', 'job', job.id])).toMatch(/Account=site.*Requeue=0.*Partition=main/s);
  expect(job.status).toMatchObject({ state: 'passed', partitions: ['main'], timeLimitSeconds: 8 * 3600 });
  expect(job.records[0].env.SLURM_CPUS_PER_TASK).not.toBe('2');
  expect(stderr).toContain(`Ignoring ${Object.keys(dropped).join(', ')}`);
  expect(stderr).toContain('Using SBATCH_ACCOUNT=site');
});

test('under plain sbatch, a job in another partition fails before it starts anything', async () => {
  await addPartition('main2');
  const site = await lab(slurm, inMain);
  const env = { SBATCH_PARTITION: 'main2', SBATCH_TIMELIMIT: '1-02:03:00' };
  const job = await (await site.submit('a', { ...instant, env })).wait();
  expect(job.status).toMatchObject({ state: 'failed', partitions: ['main2'], timeLimitSeconds: 93_780 });
  expect(job.status.failure.cause).toMatch(/partition main2, but its plan names main\. Unset SBATCH_PARTITION/);
  expect(job.records).toEqual([]);
});

test('any partition of a list will do', async () => {
  await addPartition('second');
  const site = await lab(slurm, `on().name('a').slurm({ directives: { partition: 'main,second' } }).conc(1)`);
  await slurm.run('scontrol', ['update', 'PartitionName=main', 'State=DOWN']);
  const job = await (await site.submit('a', instant)).wait();
  expect(job.status).toMatchObject({ state: 'passed', partitions: ['second'] });
});
