/** The tuning loop with no stand-in: real Slurm, SGLang, AIPerf and lm-eval, and one load of the model. */
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { repository } from '../support/requirements.js';
import { writeFiles } from '../support/sandbox.js';
import { useEngineSite } from './support/site.js';

const { project } = useEngineSite();

const recipe = `
import { tp1 } from 'benchsmith';
import committed from './_cpu-engines.js';

const routed = committed[2]!;
const base = routed.agg(tp1).flags({ 'disable-radix-cache': undefined }).waive('prefix-caching', 'To see it flushed.');
const brief = { promptsPerConc: 3, warmupsPerConc: 1 };
const short = base.fixedSeq(100, 16, brief);

export default [
  short.name('short').conc(2).profile({ steps: 2 }),
  base.name('long').fixedSeq(700, 16, brief).conc(2).eval('gsm8k', { threshold: 'ungated', limit: 2 }),
  short.name('capacity').search({ conc: [1, 2], meet: [{ e2eMs: { p99: 600_000 } }, { ttftMs: { p50: 0.01 } }] }),
];
`;

async function benchsmith(...args: string[]) {
  const { exitCode, stdout, stderr } = await project.benchsmith(args);
  expect(exitCode, stderr).toBe(0);
  return stdout;
}

test('one held server answers two workloads, a search, an eval and a profile', async () => {
  const committed = readFileSync(join(repository, 'recipes/cpu-engines.ts'), 'utf8');
  rmSync(join(project.folder, 'generated'), { recursive: true });
  writeFiles(project.folder, { 'recipes/_cpu-engines.ts': committed, 'recipes/tuning.ts': recipe });
  await benchsmith('generate');

  expect(await benchsmith('serve', 'long', '--for=20m')).toMatch(/^http:\/\/[\d.]+:8000$/);
  const [{ jobId, folder }] = JSON.parse(await benchsmith('status', '--json'));
  const runs = (await benchsmith('run', 'short', 'long', 'long-gsm8k', 'capacity', '--on', jobId)).split('\n');
  await benchsmith('cancel', jobId);

  const records = JSON.parse(await benchsmith('collect', ...runs, '--format=json'));
  const of = (name: string, kind: string) => records.filter((each) => each.benchmark === name && each.kind === kind);
  const measured = { conc: 2, status: 'passed', proof: 'proven', worker_requests: 'agg_w0=8' };
  expect([...of('short', 'fixedSeq'), ...of('long', 'fixedSeq')]).toMatchObject([measured, measured]);
  expect(of('long', 'eval')[0]).toMatchObject({ samples: 2, status: 'passed', proof: 'proven' });
  const probes = of('capacity', 'fixedSeq');
  expect(probes.map(({ conc, proof }) => [conc, proof])).toEqual([1, 2].map((conc) => [conc, 'proven']));
  expect(of('capacity', 'search')).toMatchObject([
    { status: 'passed', conc: expect.toBeOneOf([1, 2]) },
    { outcome: 'nothing passes' },
  ]);
  expect(globSync('logs/profile/**/*.trace.json.gz', { cwd: runs[0] })).not.toEqual([]);

  const log = readFileSync(join(folder, 'logs/agg_w0.out'), 'utf8');
  expect(log.match(/Load weight end/g)).toHaveLength(1);
  // Before each of two points, a profile, an eval and two probes.
  expect(log.match(/Cache flushed successfully/g)).toHaveLength(6);
});
