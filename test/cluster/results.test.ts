import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cluster, tp4 } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { project } from './support/project.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();

const benchmark = cluster('mi355x')
  .disagg({ prefill: tp4, decode: tp4 })
  .flags({ 'max-running-requests': 8 })
  .fixedSeq(1024, 128)
  .power({ required: true })
  .name('sweep');

/** GPU n draws 500 + 10n watts. */
const amdSmi = 'echo gpu,socket_power; for gpu in {0..7}; do echo "$gpu,5${gpu}0"; done';

test('collect judges real run folders as their jobs did, and a second job completes the first', async () => {
  const [first] = resolve(benchmark.conc([2, 4]));
  const [second] = resolve(benchmark.conc([4]).eval('gsm8k', { afterThroughput: true, conc: [2, 4] }));
  const site = await project(slurm, [first, { ...second, name: 'rest' }]);
  const standIns = ['engine', 'router', 'client', 'harness'] as const;
  const run = async (name: string, behaviour = {}) =>
    (await site.submit(name, { standIns, commands: { 'amd-smi': amdSmi }, behaviour: [behaviour] })).wait();
  const collect = async (folder: string) => {
    const { exitCode, stdout } = await site.benchsmith(['collect', folder, '--format', 'json', '--out', 'out']);
    return { exitCode, records: JSON.parse(stdout) };
  };

  const failed = await run('sweep', { on: 'client', conc: 4, failedRequests: 3 });
  const passed = await run('rest', { on: 'harness', score: 0.95 });
  expect([failed.state, passed.state], passed.output).toEqual(['FAILED', 'COMPLETED']);

  const [alone, together] = [await collect(failed.folder), await collect('runs')];
  expect(alone).toMatchObject({
    exitCode: 1,
    records: [
      { conc: 2, status: 'passed', topology: '1P TP4 + 1D TP4', power_valid: 1 },
      { conc: 4, status: 'failed', requests_completed: 37, requests_sent: 40 },
    ],
  });
  expect(together).toMatchObject({
    exitCode: 0,
    records: [
      { benchmark: 'sweep', conc: 2, job_id: failed.id },
      { benchmark: 'sweep', conc: 4, job_id: passed.id, prefill_avg_power_w: 515 },
      ...[2, 2, 4, 4].map((conc) => ({ kind: 'eval', conc, score: 0.95, threshold: 0.91, status: 'passed' })),
    ],
  });
  const out = join(site.folder, 'out');
  const aggregates = readdirSync(out).filter((name) => name.startsWith('agg_dsv4'));
  expect(aggregates.map((name) => JSON.parse(readFileSync(join(out, name), 'utf8')).conc).sort()).toEqual([2, 4]);
});
