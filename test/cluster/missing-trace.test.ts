import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });

test('with no containers, a missing trace file stops submit, and a job before its servers load', async () => {
  const site = await lab(slurm, `on().name('a').context(4096).agentic({ traces: { file: './gone.jsonl' } }).conc(1)`);
  rmSync(join(site.folder, 'gone.jsonl'), { force: true, recursive: true });
  const job = await (await site.submit('a', instant)).wait();
  expect(job.status.failure).toMatchObject({ phase: 'nodes', fault: 'benchmark' });
  expect(job.status.failure.cause).toContain('gone.jsonl does not exist');
  const { stderr } = await site.benchsmith(['submit']);
  expect(stderr).toMatch(/a needs the trace file \.\/gone\.jsonl, which is not a file in /);
});
