/** What an old Bash does differently. The project `slurm-22.05` runs these on Bash 4.4. */
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/requirements.js';
import { instant, lab } from './support/lab.js';
import { bashRelease } from './support/slurm-config.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });

test('a nap ends, even if its time is up before it starts', async () => {
  // Which timeout hangs depends on the machine's speed.
  const script =
    'source "$1"; for _ in {1..100}; do for us in {01..20}; do nap "0.0000$us"; done; done; echo "$BASH_VERSION"';
  const library = join(repository, 'templates/runtime/job/watch.sh');
  expect(await slurm.run('bash', ['-c', script, 'naps', library])).toContain(`${bashRelease}.`);
});

test('a run on held servers in containers ends with its verdict', async () => {
  const site = await lab(slurm, `on({ containers: 'pyxis' }).image('lab/engine:1').name('a').conc(1)`);
  const served = await site.benchsmith(['serve', 'a'], instant);
  expect(served.exitCode, served.stderr).toBe(0);
  const { exitCode, stderr } = await site.benchsmith(['run', 'a', '--on', 'a'], instant);
  expect(exitCode, stderr).toBe(0);
});
