import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 1 });
const paced = { tpotMsPerUser: 1 };
const probesOf = (job) =>
  job.records
    .filter(({ kind }) => kind === 'client')
    .map(({ argv }) => Number(argv[argv.indexOf('--max-concurrency') + 1]));

async function collected(site) {
  const { exitCode, stdout } = await site.benchsmith(['collect', 'runs', '--format=json']);
  const records = JSON.parse(stdout);
  return { exitCode, records, searches: records.filter(({ kind }) => kind === 'search') };
}

test('a search that runs out of time keeps its probes, and --resume goes on from them', async () => {
  const site = await lab(
    slurm,
    `on().name('capacity').search({ conc: [1, 512], meet: { tokensPerUser: { p50: 25 } } })`,
  );
  const first = await site.submit('capacity', { ...instant, behaviour: [{ ...paced, hangAbove: 16 }] });
  await first.until('its long probe', () => probesOf(first).some((conc) => conc > 16));
  await slurm.run('scancel', ['--batch', '--signal=USR1', first.id]);
  await first.wait();
  const done = probesOf(first).slice(0, -1);
  expect(first.status.points.map(({ status }) => status)).toEqual([...done.map(() => 'passed'), 'missing']);
  expect(await collected(site)).toMatchObject({ exitCode: 1, searches: [{ outcome: 'out of time', conc: null }] });

  const resumed = await site.benchsmith(['submit', '--resume', '--wait'], { ...instant, behaviour: [paced] });
  expect(resumed.exitCode, resumed.stderr).toBe(0);
  const [second] = site.jobsIn(resumed.stdout);
  expect(probesOf(second).filter((conc) => done.includes(conc))).toEqual([]);
  const { exitCode, searches, records } = await collected(site);
  expect({ exitCode, searches }).toMatchObject({
    exitCode: 0,
    searches: [{ outcome: 'found', conc: expect.closeTo(29, -0.5) }],
  });
  expect(records).toHaveLength(done.length + probesOf(second).length + 1);
  for (const said of [resumed.stderr, second.read('job.log')])
    expect(said).toContain(`Concurrency ${searches[0].conc} has the most throughput`);
  expect((await site.benchsmith(['submit', '--resume'])).stderr).toContain('Nothing to submit');

  // An answer rests on its probes, so one that is lost is run again.
  rmSync(join(first.folder, 'logs', first.status.points[0].file));
  expect((await site.benchsmith(['submit', '--resume', '--dry-run'])).stdout).toContain(
    `after ${records.length - 2} probes`,
  );
});

test('a round that fails fails its point, and --resume runs only the rounds that are left', async () => {
  const site = await lab(slurm, `on().name('steady').conc([1, 2]).repeat(2)`);
  const first = await (
    await site.submit('steady', { ...instant, behaviour: [{ exitAfterRequests: 9, on: 'engine' }] })
  ).wait();
  const statuses = first.status.points.map(({ part, conc, status }) => [part, conc, status === 'passed']);
  expect(statuses).toEqual([
    [undefined, 1, true],
    [undefined, 2, true],
    ['repeat-2', 1, true],
    ['repeat-2', 2, false],
  ]);
  expect((await collected(site)).records).toMatchObject([
    { status: 'passed', repeats: 2 },
    { cause: expect.stringMatching(/^Round 2: /) },
  ]);

  const resumed = await site.benchsmith(['submit', '--resume', '--wait'], instant);
  expect(probesOf(site.jobsIn(resumed.stdout)[0])).toEqual([2]);
  expect(await collected(site)).toMatchObject({ exitCode: 0, records: [{ repeats: 2 }, { repeats: 2 }] });
});
