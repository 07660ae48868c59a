import { expect, test } from 'vitest';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });

test('the clients run in an image that sets PYTHONSAFEPATH', async () => {
  const site = await lab(slurm, `on().name('a').client({ env: { PYTHONSAFEPATH: '1' } }).conc([1, 2])`);
  const job = await (await site.submit('a', instant)).wait();
  expect(job.status.state, job.output).toBe('passed');
});
