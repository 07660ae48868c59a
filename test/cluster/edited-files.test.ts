import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });

test('under plain sbatch, a job runs only the files that were generated', async () => {
  const site = await lab(slurm, `on().name('a').setupScript('./setup.sh').conc(1)`, { 'setup.sh': 'true\n' });
  const run = async () => (await site.submit('a', instant)).wait();
  expect((await run()).status.state).toBe('passed');

  const edited = ['lab/a.sbatch', 'plan.json', 'runtime/probe.py', 'runtime/sitecustomize.py', '../setup.sh'];
  for (const path of edited) appendFileSync(join(site.folder, 'generated', path), path === 'plan.json' ? ' ' : '# x\n');
  const job = await run();
  expect(job.status.failure).toMatchObject({
    phase: 'start',
    cause: expect.stringContaining(`was generated: ${edited.join(', ').replace('../', './')}. Make any change in`),
  });
  expect(job.records).toEqual([]);

  rmSync(join(site.folder, 'generated/manifest.json'));
  expect((await run()).status.failure.cause).toContain('manifest.json is missing or damaged');
});
