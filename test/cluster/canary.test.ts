import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { afterEach, expect, test } from 'vitest';
import { until } from './support/job.js';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 3 });
const queued = (format: string) => slurm.run('squeue', ['--noheader', '--sort=i', `--format=${format}`]);
const drained = () => until(async () => (await queued('%i')) === '', 300);
const setPartition = (state: string) => slurm.run('scontrol', ['update', 'PartitionName=main', `State=${state}`]);
/** The canary is `a`, since its first point is the shortest. */
const three = `on().name('c').conc(4), on().name('b').conc(2), on().name('a').conc([1, 8])`;

afterEach(async () => {
  await slurm.run('scancel', ['--me']);
  await setPartition('UP');
  await drained();
});

test('a canary that fails cancels its followers after submit has exited, and each says why', async () => {
  const site = await lab(slurm, three);
  const broken = { ...instant, behaviour: [{ on: 'engine', exitCode: 3, log: 'ImportError: no kernels' }] };
  await setPartition('DOWN');
  const { stdout, stderr } = await site.benchsmith(['submit', '--canary'], broken);
  expect(stderr).toContain('a is the canary for 2 jobs: b, c');
  const [a] = site.jobsIn(stdout);
  expect(await site.status('c')).toMatchObject([{ state: 'pending', detail: `waiting for its canary, ${a.id} a` }]);
  await setPartition('UP');
  await drained();

  const why = new RegExp(`never started: its canary, ${a.id} a, failed: .*ImportError: no kernels`);
  expect((await site.benchsmith(['collect', 'runs'])).stderr).toMatch(why);
  const cancelled = { state: 'cancelled', detail: expect.stringMatching(why) };
  expect(await site.status()).toMatchObject([{ state: 'failed' }, cancelled, cancelled]);
  expect((await site.benchsmith(['logs', 'b'])).stdout).toMatch(why);
  expect(readdirSync(join(site.folder, 'runs')).filter((name) => !name.startsWith('.'))).toEqual([`${a.id}-a`]);

  const limited = await site.benchsmith(['submit', '--canary', '--retry', '--max-jobs=1'], broken);
  expect(limited.exitCode).toBe(1);
  expect(limited.stderr).toContain('0 of 1 job passed.');
  expect(limited.stderr).toMatch(/c was not submitted: its canary, \d+ a, failed/);
  expect(readdirSync(join(site.folder, 'runs/.submitted'))).toHaveLength(4);
});

test("a first point releases the followers, but not from the user's own dependency", async () => {
  const gate = await slurm.run('sbatch', ['--parsable', '--hold', '--job-name=gate', '--wrap=true']);
  const own = `.slurm({ directives: { dependency: 'afterany:${gate}' } })`;
  const site = await lab(slurm, three.replace('.conc(4)', `.conc(4)${own}`));
  const { stdout } = await site.benchsmith(['submit', '--canary'], {
    ...instant,
    behaviour: [{ conc: 8, seconds: 600 }],
  });
  const [a, b] = site.jobsIn(stdout);
  await slurm.run('sbatch', ['--job-name=mine', `--dependency=afterok:${a.id}`, '--wrap=true']);
  expect((await b.wait()).state, a.read('job.log')).toBe('COMPLETED');
  expect(b.status.startedAt).toBeGreaterThan(a.records.find(({ kind }) => kind === 'client')!.time);
  await until(async () => !new RegExp(`^c .*:${a.id}\\(`, 'm').test(await queued('%j %E')), 300);
  expect(await queued('%j %E')).toContain(`c afterany:${gate}(unfulfilled)\nmine afterok:${a.id}(unfulfilled)`);

  // The canary's end no longer matters, and a risk that it has proven needs no other.
  await slurm.run('scancel', [a.id]);
  await a.wait();
  expect(await site.status('c')).toMatchObject([{ state: 'pending' }]);
  const again = await site.benchsmith(['submit', '--canary', '--resume', '--dry-run', '--set=conc=16']);
  expect(again.stdout).toContain('No job needs a canary');
});

test('a GPU that another process holds costs one job, which --retry sends again elsewhere', async () => {
  const site = await lab(slurm, three);
  const nvidia = `[[ "$SLURMD_NODENAME" == node1 ]] || exit 9
    [[ "$1" == --query-gpu=* ]] && echo '5, GPU-f00, 71234' || echo 'GPU-f00, 4242, VLLM::Worker'`;
  await setPartition('DOWN');
  const submitting = site.benchsmith(['submit', '--canary', '--retry'], {
    ...instant,
    commands: { 'nvidia-smi': nvidia },
  });
  await until(async () => (await queued('%j')) === 'a\nb\nc', 300);
  await setPartition('UP');
  const run = await submitting;
  expect(run.exitCode, run.stderr).toBe(0);
  expect(run.stderr).toContain('On node1, GPU 5 has 71234 MiB held by VLLM::Worker (pid 4242). (a fault of node1)');
  expect(run.stderr).toContain('3 of 3 jobs passed.');
  const [a, b, c, again] = site.jobsIn(run.stdout).map(({ status }) => status);
  expect([a, b, c, again].map(({ name, state }) => `${name} ${state}`)).toEqual([
    'a failed',
    'b passed',
    'c passed',
    'a passed',
  ]);
  expect(c.startedAt).toBeGreaterThan(b.phases.find(({ name }) => name.startsWith('fixed'))?.startedAt ?? Infinity);
});

test('--retry says so when a job cannot do without the node that failed it', async () => {
  const site = await lab(slurm, `on().name('a').slurm({ directives: { exclude: 'node[2-3]' } }).conc(1)`);
  const behaviour = [{ on: 'engine', exitCode: 1, log: 'CUDA error: uncorrectable ECC error encountered' }];
  const { exitCode, stderr } = await site.benchsmith(['submit', '--retry'], { ...instant, behaviour });
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(
    /a was not submitted without node1: .*node configuration is not available.*0 of 1 job passed/s,
  );
  expect(readdirSync(join(site.folder, 'runs/.submitted'))).toHaveLength(1);
});

test('a canary that dies with its node is replaced, though submit was killed', async () => {
  const site = await lab(slurm, three.replace('.conc(2)', `.conc(2).setupScript('./fail.sh')`), {
    'fail.sh': 'exit 3',
  });
  const submitting = site.benchsmith(['submit', '--canary', '--wait'], {
    ...instant,
    behaviour: [{ conc: 1, seconds: 600 }],
    detached: true,
  });
  await until(async () => /^c afterany/m.test(await queued('%j %E')), 300);
  await until(() => globSync('runs/*-a/heir.json', { cwd: site.folder }).length);
  process.kill(-submitting.pid!, 'SIGKILL');
  await slurm.run('scontrol', ['update', 'NodeName=node1', 'State=DOWN', 'Reason=test']);
  await drained();
  expect(await site.status()).toMatchObject([
    { name: 'a', slurmState: 'NODE_FAIL' },
    { name: 'b', state: 'failed' },
    { name: 'c', state: 'cancelled', detail: expect.stringMatching(/its canary, \d+ b, failed/) },
  ]);
});
