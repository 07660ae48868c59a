import { describe, expect, test } from 'vitest';
import { until } from './support/job.js';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

describe.each([true, false])('with sacct: %s', (accounting) => {
  const slurm = useSlurm({ nodes: 1, accounting });

  test('jobs that the controller has forgotten keep an honest state, and their ids are not trusted', async () => {
    const site = await lab(slurm, `on().name('a').conc(1), on().name('b').conc(1)`);
    const submitted = await site.benchsmith(['submit'], { ...instant, behaviour: [{ on: 'client', seconds: 600 }] });
    const [killed, queued] = site.jobsIn(submitted.stdout);
    await killed.reached({ kind: 'client' });
    await site.benchsmith(['cancel', queued.id]);
    // It gets no chance to write a verdict.
    await slurm.run('scancel', ['--signal=KILL', '--batch', killed.id]);
    const { state } = await killed.wait();
    // Accounting can learn of a short job's end some seconds before it learns its name.
    const accounted = () => slurm.run('sacct', ['-XPno', 'State,JobName', '-j', killed.id]);
    if (accounting) await until(async () => new RegExp(`^${state}.*\\|a$`).test(await accounted()), 200);

    await slurm.stopController();
    await slurm.run('bash', ['-c', 'rm /slurm/state/job_state*; slurmctld -c']);
    const verdict = accounting ? { slurmState: state, detail: `Slurm reports ${state}.` } : { state: 'unknown' };
    expect(await site.status()).toMatchObject([verdict, { name: 'b', state: 'cancelled' }]);

    const other = await slurm.run('sbatch', ['--parsable', '--hold', '--wrap=true']);
    expect(other).toBe(killed.id);
    expect((await site.benchsmith(['cancel', other])).stderr).toContain('Nothing to cancel');
    expect(await slurm.run('squeue', ['--noheader', '--format=%T'])).toBe('PENDING');
  });
});
