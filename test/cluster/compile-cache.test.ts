import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { Job } from './support/job.js';
import { instant, lab } from './support/lab.js';
import type { Behaviour } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 2 });
const paths = `paths: { compileCache: './kept kernels' }`;
const behaving = (...behaviour: Behaviour[]) => ({ ...instant, behaviour });
const count = (job: Job, event: string) => job.events.filter((each) => each.event === event).length;

test('jobs at once add to one cache, a killed one adds nothing, and a point that compiled is measured again', async () => {
  const site = await lab(slurm, `on({ ${paths} }).name('plain').conc([1, 2]).env({ CUDA_CACHE_PATH: '/mine' })`);
  const killed = await site.submit('plain', behaving({ kernels: ['unsound'], loadSeconds: 600 }));
  await killed.reached({ event: 'compile' });
  await slurm.run('scancel', ['--signal=KILL', '--full', killed.id]);
  await killed.wait();
  expect(globSync('kept kernels/**', { cwd: site.folder })).toEqual([]);

  // The first generation shows that the servers are ready, and each point ends with one more.
  // What that one compiles must come well after the point, since a keeper that is slow to answer blurs the times.
  const [once, twice] = await Promise.all([
    site
      .submit('plain', behaving({ kernels: ['shared', 'a'], compilesAt: [2, 5], variantSeconds: 3 }))
      .then((job) => job.wait()),
    site.submit('plain', behaving({ kernels: ['shared', 'b'], compilesAt: [2, 4] })).then((job) => job.wait()),
  ]);
  expect(once.state, once.output).toBe('COMPLETED');
  expect(once.status.points.map(({ remeasured }) => remeasured?.files)).toEqual([2, undefined]);
  expect(count(once, 'flush')).toBe(2);
  expect(once.records[0]!.env.CUDA_CACHE_PATH).toBe('/mine');
  expect(once.output).toContain('neither kept nor watched: CUDA_CACHE_PATH');
  expect(twice.status.failure.cause).toMatch(/compiled while the point was measured: .*b-4.*second measurement/);
  expect(twice.files('logs/sa-bench*/*')).toEqual([]);

  const warm = await (
    await site.submit('plain', behaving({ kernels: ['shared', 'a', 'b'], compilesAt: [2, 4] }))
  ).wait();
  expect(count(warm, 'compile')).toBe(0);
  expect(warm.status.compileCache.agg).toMatchObject({ warm: true, compiled: 0 });
  const records = JSON.parse((await site.benchsmith(['collect', once.folder, '--format=json'])).stdout);
  expect(records).toMatchObject([{ status: 'passed', remeasured: 1 }, { remeasured: 0 }]);
  expect((await site.benchsmith(['collect', warm.folder])).stdout).toMatch(/agg\W+warm/);
  expect(await slurm.leftovers()).toEqual([]);
});

test('under Pyxis each role has the cache of its own image file, and held servers are watched too', async () => {
  const site = await lab(
    slurm,
    `cluster(lab, { containers: 'pyxis', ${paths} }).model(model).engine('sglang').image('a:1').name('split')
      .disagg({ prefill: tp8, decode: tp8 }).role('decode', { image: 'b:1' }).fixedSeq(100, 10).conc(1)`,
  );
  const options = { ...behaving({ kernels: ['k'] }), standIns: [...instant.standIns!, 'router' as const] };
  const cold = await (await site.submit('split', options)).wait();
  expect(cold.status.compileCache, cold.output).toMatchObject({ prefill: { warm: false }, decode: { warm: false } });
  expect(readdirSync(join(site.folder, 'kept kernels'))).toHaveLength(2);

  // As when a tag has moved, and its image was imported again.
  utimesSync(globSync('.cache/images/b_1*.sqsh', { cwd: site.folder, absolute: true, dot: true })[0]!, 1, 1);
  const served = await site.benchsmith(['serve', 'split'], {
    ...options,
    behaviour: [{ kernels: ['k'], compilesAt: [2] }],
  });
  expect(served.exitCode, served.stderr).toBe(0);
  const holder = new Job(slurm, /--on (\d+)/.exec(served.stderr)![1]!, join(site.folder, 'runs'));
  const run = await site.benchsmith(['run', 'split', '--on', holder.id]);
  expect(run.exitCode, run.stderr).toBe(0);
  expect(JSON.parse(readFileSync(join(run.stdout.split('\n')[0]!, 'status.json'), 'utf8'))).toMatchObject({
    compileCache: { prefill: { warm: true, compiled: 2 }, decode: { warm: false, compiled: 4 } },
    points: [{ status: 'passed', remeasured: { files: 4 } }],
  });
  await site.benchsmith(['cancel', holder.id]);
  await holder.wait();
});

test('a folder that cannot be written costs a warning, and a search measures a probe again', async () => {
  const site = await lab(
    slurm,
    `on({ ${paths} }).name('capacity').search({ conc: [1, 2], meet: { tokensPerUser: { p50: 1 } } })`,
  );
  writeFileSync(join(site.folder, 'kept kernels'), '');
  expect((await site.benchsmith(['doctor', '--cluster', 'lab'])).stdout).toMatch(
    /MISSING +a writable \.\/kept kernels/,
  );
  const job = await (await site.submit('capacity', behaving({ kernels: ['k'], compilesAt: [2] }))).wait();
  expect(job.state, job.output).toBe('COMPLETED');
  expect(job.output).toContain('Warning: what agg compiled is not kept: Not a directory');
  expect(job.status.points.map(({ remeasured }) => remeasured?.files)).toEqual([2, undefined]);
});
