import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { PointStatus } from '../../dsl/schema/run-status.js';
import { Job, until } from './support/job.js';
import { instant, lab } from './support/lab.js';
import { patched } from './support/pacing.js';
import type { ExecOptions } from './support/slurm.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 2 });
const read = (folder: string, file: string) => readFileSync(join(folder, file), 'utf8');
const statusIn = (folder: string) => JSON.parse(read(folder, 'status.json'));
const plannedIn = (folder: string) => JSON.parse(read(folder, 'plan.json')).allocations[0];

async function served(site: Awaited<ReturnType<typeof lab>>, args: string[], options: ExecOptions = instant) {
  const { exitCode, stdout, stderr } = await site.benchsmith(['serve', ...args], options);
  expect(exitCode, stderr).toBe(0);
  return { endpoint: stdout, job: new Job(slurm, /--on (\d+)/.exec(stderr)![1]!, join(site.folder, 'runs')) };
}

const clientsOf = (job: Job) => job.records.filter(({ kind }) => kind === 'client').length;

test('one load under Pyxis answers two workloads and an eval, each in a run folder of its own', async () => {
  const base = `on({ containers: 'pyxis' }).image('a:1')`;
  const site = await lab(
    slurm,
    `${base}.name('short').client({ image: 'client:1' }).conc([1, 2]).eval('gsm8k', { limit: 5 }),
     ${base}.name('long').fixedSeq(900, 10).conc(1),
     ${base}.name('longer').fixedSeq(2000, 10).conc(1),
     ${base}.name('paged').flags({ 'page-size': 64 }).conc(1)`,
  );
  const { endpoint, job } = await served(site, ['short', 'long', '--for', '10m']);
  expect(endpoint).toMatch(/^http:\/\/[\d.]+:8000$/);
  expect(job.status.timeLimitSeconds).toBe(3600 + 600 + 300);

  const [first, second] = await Promise.all([
    site.benchsmith(['run', 'short*', '--on', job.id]),
    site.benchsmith(['run', 'long', '--on', 'long']),
  ]);
  expect([first.exitCode, second.exitCode], first.stderr + second.stderr).toEqual([0, 0]);
  expect(first.stderr).toContain("short-gsm8k scores within the servers' context of 1166");
  const [short] = first.stdout.split('\n');
  expect(statusIn(short).points.map(({ proof }: PointStatus) => proof?.verdict)).toEqual(['proven', 'proven']);
  expect(plannedIn(short)).toMatchObject({ heldBy: job.id, deployment: plannedIn(job.folder).deployment });
  const told = job.events.filter(({ event, kind }) => event === 'flush' || (kind && kind !== 'engine'));
  expect(told.map(({ event }) => event).join()).toBe(Array(4).fill('flush,start').join());
  expect(job.records.filter(({ kind }) => kind === 'engine')).toHaveLength(1);
  expect(read(short, 'job.log')).toContain('Importing client:1');

  const [narrow, other, again, collected, status] = await Promise.all([
    site.benchsmith(['run', 'longer', '--on', job.id]),
    site.benchsmith(['run', 'paged', '--on', job.folder]),
    site.benchsmith(['run', 'short*', 'long', '--on', job.id, '--resume']),
    site.benchsmith(['collect', 'runs', '--format=json']),
    site.status(job.id),
  ]);
  expect(narrow).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('.context(2266)') });
  expect(other.stderr).toContain('agg.flags.page-size: nothing is held, and it asks for 64\nStart its own');
  expect(again).toMatchObject({ exitCode: 0, stdout: '' });
  expect(collected.exitCode, collected.stderr).toBe(0);
  expect(JSON.parse(collected.stdout).map(({ benchmark }: { benchmark: string }) => benchmark)).toEqual(
    expect.arrayContaining(['long', 'short']),
  );
  expect(status).toMatchObject([{ state: 'running', hold: { endpoint, secondsLeft: expect.any(Number) } }]);

  await site.benchsmith(['cancel', job.id]);
  await job.wait();
  expect(await slurm.leftovers()).toEqual([]);
});

test('a run that fails or is interrupted leaves the servers up, and one whose server dies says so', async () => {
  const site = await lab(slurm, `...[1, 2, 3].map((conc) => on().name('c' + conc).conc(conc))`);
  // Stand-ins take their behaviour from the job.
  const client = `[[ $* != *'--max-concurrency 2'* ]] || exit 3; export STAND_IN_SETTINGS='[{"seconds":600}]'
    exec "$STAND_IN_PYTHON" -SB "\${STAND_IN_PROGRAMS##*:}/client.py" benchmark_serving.py "$@"`;
  const options = { ...instant, behaviour: [{ exitAfterRequests: 4 }], commands: { 'benchmark_serving.py': client } };
  const { job } = await served(site, ['c1'], options);

  const failed = await site.benchsmith(['run', 'c2', '--on', job.id]);
  expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`benchsmith logs ${job.id}.1`) });

  const slow = site.benchsmith(['run', 'c1', 'c2', '--on', job.id], { detached: true });
  await until(() => job.events.filter(({ event }) => event === 'generation').length >= 3 && clientsOf(job) === 1);
  const dying = site.benchsmith(['run', 'c3', '--on', job.id]);
  await until(async () => (await site.status('*')).some(({ state }: { state: string }) => state === 'pending'));
  const stranded = site.benchsmith(['run', 'c1', '--on', job.id]);
  await until(() => existsSync(join(job.folder, 'requests/4')));
  process.kill(-slow.pid!, 'SIGINT');
  expect((await slow).stderr).toContain('Not submitted:\n  c2');
  expect(statusIn((await slow).stdout).state).toBe('cancelled');

  expect(statusIn((await dying).stdout).failure).toMatchObject({ process: 'agg_w0', log: 'logs/agg_w0.out' });
  expect((await site.benchsmith(['logs', `${job.id}.3`, 'agg'])).stdout).toContain('as the test asked');
  expect(await stranded).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`Job ${job.id} ended first.`) });
  expect((await job.wait()).state).toBe('FAILED');
  expect(await slurm.leftovers()).toEqual([]);
});

test('requests to the endpoint keep idle servers up, and then they end green', async () => {
  const site = await lab(slurm, `on().name('a').conc(1)`);
  // The first watcher takes its second reading only after the request, which comes when the idle time is over.
  const commands = patched(
    'job.in_use',
    `with open("watchers", "a") as file: file.write("+")
def pause(seconds):
    if not Path("asked").exists():
        sleep(3)
        Path("overdue").touch()
        until(Path("asked").exists)
    sleep(seconds)
time.sleep = pause`,
  );
  const { job, endpoint } = await served(site, ['a', '--idle', '2s'], { ...instant, commands });
  await job.until('its idle time is over', () => job.files('overdue').length);
  const ask = `import urllib.request as u; u.urlopen('${endpoint}/v1/completions', b'{"prompt": "a"}').read()`;
  await slurm.run('python3', ['-c', ask]);
  writeFileSync(join(job.folder, 'asked'), '');

  expect((await job.wait()).state, job.output).toBe('COMPLETED');
  expect(job.read('watchers')).toBe('++');
  const released = job.status.phases.find(({ name }) => name === 'verdict').startedAt;
  expect(released - job.events.findLast(({ event }) => event === 'generation')!.time).toBeGreaterThan(2);
  expect((await site.benchsmith(['run', 'a', '--on', 'a'])).stderr).toContain('The servers lay idle for 2 seconds.');
});

test('--hold-on-failure lets the rest run on the same servers, and the job keeps its own cause', async () => {
  const site = await lab(slurm, `on().name('a').conc([1, 2, 4])`);
  const client = `[[ $* != *'--max-concurrency 2'* || -e ${site.folder}/mended ]] || exit 3
    exec "$STAND_IN_PYTHON" -SB "\${STAND_IN_PROGRAMS##*:}/client.py" benchmark_serving.py "$@"`;
  const options = { ...instant, commands: { 'benchmark_serving.py': client } };
  const [job] = site.jobsIn((await site.benchsmith(['submit', '--hold-on-failure', '20m'], options)).stdout);
  await job.until('its hold', () => job.events.length > 0 && job.status.hold);
  const { failure } = job.status;
  expect((await site.benchsmith(['status'])).stdout).toMatch(/0:(1\d|20):\d\d left; holding http\S+ after a failure/);

  writeFileSync(join(site.folder, 'mended'), '');
  const rest = await site.benchsmith(['run', 'a', '--on', job.id, '--resume']);
  expect(rest.exitCode, rest.stderr).toBe(0);
  expect(plannedIn(rest.stdout).stages[0].conc).toEqual([2, 4]);

  await site.benchsmith(['cancel', job.id]);
  expect((await job.wait()).status).toMatchObject({ state: 'failed', failure });
  expect(failure).toMatchObject({ phase: 'fixed-sequence', cause: expect.stringContaining('concurrency 2') });
  expect((await site.benchsmith(['collect', 'runs'])).exitCode).toBe(0);
});
