/** Follows the guide as its reader does: page after page, in one project. test/support/transcript.ts reads a page. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { repository } from '../support/requirements.js';
import { writeFiles } from '../support/sandbox.js';
import { squeezed, stepsOf } from '../support/transcript.js';
import { guideProject, guideSite } from './support/guide-site.js';
import { until } from './support/job.js';
import { hasCluster, useSlurm } from './support/use-slurm.js';

const folder = join(repository, 'docs/guide');
const pages = [
  'first-benchmark',
  'site',
  'results',
  'tuning',
  'sweeps',
  'failed-jobs',
  'review',
  'own-server',
  'migrating',
];
const slurm = useSlurm({ nodes: 1, gpuTypes: ['h100'] });
let type: Awaited<ReturnType<typeof guideSite>>;

beforeAll(async () => {
  if (!hasCluster()) return;
  type = await guideSite(slurm);
  // The reader's own server. It ends with the cluster.
  void type('llama-server -m .cache/tiny/model.gguf --port 8000 --no-cache-prompt --threads 1');
  const ask = `python3 -c "import urllib.request as u; u.urlopen('http://localhost:8000/health')"`;
  await until(async () => !(await type(ask)).failed, 200);
});

test('no page is left out', () => {
  expect(readdirSync(folder).sort()).toEqual(pages.map((page) => `${page}.md`).sort());
});

test.each(pages)('%s', { timeout: 1_200_000 }, async (page) => {
  const steps = stepsOf(readFileSync(join(folder, `${page}.md`), 'utf8'));
  expect(steps).not.toEqual([]);
  for (const step of steps) {
    if ('path' in step) {
      writeFiles(slurm.path(guideProject), { [step.path]: step.text });
      continue;
    }
    const { stdout, exitCode } = await type(step.command);
    // Only a slow machine prints progress.
    const printed = squeezed(stdout).replace(/^(Checking|ShellCheck): \d+ of \d+\n/gm, '');
    expect.soft(printed, step.command).toMatch(step.output);
    expect(exitCode, `${step.command}\n${stdout}`).toBe(step.fails ? 1 : 0);
  }
});
