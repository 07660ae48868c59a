/** Snapshots, resuming, the limit on jobs, interruption and refusal. srtctl is a stand-in here. */
import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from './support/job.js';
import { instant, lab } from './support/lab.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 2 });
const setPartition = (state: string) => slurm.run('scontrol', ['update', 'PartitionName=main', `State=${state}`]);
const snapshotsOf = (folder: string) =>
  readdirSync(join(folder, 'runs/.submitted')).map((name) => join(folder, 'runs/.submitted', name));

test('a queued job runs its snapshot, overrides included, whatever happens to the checkout', async () => {
  const site = await lab(
    slurm,
    `on().name('a').setupScript('./setup.sh').conc(2).eval('gsm8k', { afterThroughput: true })`,
    {
      'setup.sh': 'echo "as submitted"\n',
    },
  );
  await setPartition('DOWN');
  const submitted = await site.benchsmith(
    ['submit', 'a', '--eval-only', '--eval-limit=5', '--set', 'agg.flags.page-size=64', '--job-name', 'runner 1|%j'],
    instant,
  );
  expect(submitted.exitCode, submitted.stderr).toBe(0);
  expect(submitted.stderr).toContain('1 job on 1 node in all: at most 64 GPU-hours.');
  expect(await slurm.run('squeue', ['--noheader', '--format=%j'])).toBe('runner 1|%j');

  rmSync(join(site.folder, 'generated'), { recursive: true });
  writeFileSync(join(site.folder, 'setup.sh'), 'exit 1\n');
  // As a file server whose clock is fast would date it.
  utimesSync(join(snapshotsOf(site.folder)[0], 'runtime/probe.py'), new Date(), new Date(Date.now() + 60_000));
  expect(await site.status()).toMatchObject([{ name: 'a', state: 'pending', folder: submitted.stdout }]);
  const following = site.benchsmith(['logs', '-f', 'a']);
  await setPartition('UP');

  const job = await site.jobsIn(submitted.stdout)[0].wait();
  expect(job.state, job.output).toBe('COMPLETED');
  expect((await following).stdout).toBe(job.output.trimEnd());
  expect((await site.benchsmith(['logs', job.id, 'agg'])).stdout).toContain('as submitted');
  expect(job.records.map(({ kind }) => kind)).toEqual(['engine', 'harness']);
  expect(job.records[0].argv.join(' ')).toContain('--page-size 64');
  expect(job.records[1].argv.join(' ')).toContain('--limit 5');
  expect(job.json('plan.json').allocations[0].deployment.roles[0].flags['page-size']).toBe(64);
  expect(job.json('plan.json').allocations[0].stages).toMatchObject([{ kind: 'eval', limit: 5 }]);
  const record = JSON.parse(readFileSync(join(snapshotsOf(site.folder)[0], 'submission.json'), 'utf8'));
  expect(record.overrides).toEqual({ set: ['agg.flags.page-size=64'], evalOnly: true, evalLimit: 5 });
});

test('--wait reports a failed point, and --resume runs only what has not passed', async () => {
  const site = await lab(slurm, `on().name('a').conc([1, 2, 4])`);
  const first = await site.benchsmith(['submit', '--wait'], { ...instant, behaviour: [{ conc: 2, outputTokens: 0 }] });
  expect(first.exitCode).toBe(1);
  expect(first.stderr).toMatch(/concurrency 1 passed.*concurrency 2 failed.*0 of 1 job passed.*benchsmith logs \d/s);

  const second = await site.benchsmith(['submit', '--wait', '--resume'], instant);
  expect(second.exitCode, second.stderr).toBe(0);
  const [resumed] = site.jobsIn(second.stdout);
  expect(resumed.status.points.map(({ conc }: { conc: number }) => conc)).toEqual([2, 4]);

  expect(await site.benchsmith(['submit', '--resume'])).toMatchObject({ exitCode: 0, stdout: '' });
  const left = async (setting: string) =>
    (await site.benchsmith(['submit', '--resume', '--dry-run', '--set', setting])).stdout;
  expect(await left('conc=4,8')).toContain('100x10 at 8 ');
  expect(await left('flags.page-size=64')).toContain('100x10 at 1 2 4 ');
  expect((await site.benchsmith(['status', 'a'])).stdout).toMatch(
    /^Job.*\n *\d+ +a +failed +1\/3 .*\n *\d+ +a +passed +2\/2 /,
  );
});

test('--resume --wait answers for a job that is still running, and replaces one that was just cancelled', async () => {
  const site = await lab(slurm, `on().name('a').conc(1)`);
  const hung = {
    ...instant,
    behaviour: [
      { on: 'client', seconds: 600 },
      { on: 'engine', ignoreTerm: true },
    ],
  };
  const [job] = site.jobsIn((await site.benchsmith(['submit'], hung)).stdout);
  await job.reached({ kind: 'client' });
  const following = site.benchsmith(['submit', '--resume', '--wait'], instant);
  let said = '';
  following.stderr.on('data', (data) => (said += data));
  await until(() => said.includes('Nothing to submit'));

  await site.benchsmith(['cancel', 'a']);
  const again = await site.benchsmith(['submit', '--resume', '--wait'], instant);
  expect(again.stderr).toContain('1 of 1 job passed');
  expect(await following).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('a: cancelled') });
});

test('--max-jobs holds jobs back, Ctrl-C says what is left, and cancel ends it', async () => {
  const site = await lab(slurm, `...['a', 'b', 'c'].map((name) => on().name(name).conc(1))`);
  const behaviour = [{ on: 'client', seconds: 600 }];
  const quick = { commands: { sbatch: `[[ $* != *a.sbatch ]] || STAND_IN_SETTINGS=[]; exec /usr/bin/sbatch "$@"` } };
  const submit = site.benchsmith(['submit', '--wait', '--max-jobs=1'], {
    ...instant,
    ...quick,
    behaviour,
    detached: true,
  });
  let printed = '';
  submit.stdout.on('data', (data) => (printed += data));
  await until(() => site.jobsIn(printed).length === 2);
  const [a, b] = site.jobsIn(printed);
  expect(a.status.state).toBe('passed');
  await b.reached({ kind: 'client' });

  process.kill(-submit.pid!, 'SIGINT');
  const { stderr } = await submit;
  expect(stderr).toContain(
    `Still queued or running:\n  ${b.id} b\nTo cancel: benchsmith cancel ${b.id}\nNot submitted:\n  c\n`,
  );
  expect(snapshotsOf(site.folder)).toHaveLength(2);

  expect((await site.benchsmith(['cancel', '*'])).stderr).toBe(`Cancelled ${b.id} b.`);
  await b.wait();
  expect(await site.status()).toMatchObject([{ state: 'passed' }, { state: 'cancelled' }]);
  expect(await slurm.leftovers()).toEqual([]);
});

test("a refusal is shown in Slurm's words, and the jobs before it stay recorded", async () => {
  const site = await lab(
    slurm,
    `on().name('a').conc(1), on().name('b').slurm({ directives: { constraint: 'none' } }).conc(2)`,
  );
  await setPartition('DOWN');
  const { exitCode, stderr, stdout } = await site.benchsmith(['submit']);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(
    /Not submitted:\n {2}b\n.*sbatch: error: Batch job submission failed: Invalid feature specification/s,
  );

  // Plain sbatch is found as well, even before it starts.
  const plain = await site.submit('a');
  const ids = [site.jobsIn(stdout)[0].id, plain.id];
  expect(await site.status()).toMatchObject(ids.map((jobId) => ({ jobId, name: 'a', state: 'pending' })));
  await site.submit('b', { sbatch: ['--constraint='] });
  expect((await site.benchsmith(['submit', '--resume'])).stderr).toContain('Nothing to submit');
  await site.benchsmith(['cancel', 'a', 'b']);
  expect(await slurm.run('squeue', ['--noheader'])).toBe('');
  await setPartition('UP');
});

test('--via srtctl hands over a recipe that mounts the snapshot, and does not take exit status 0 for a pass', async () => {
  const site = await lab(slurm, `on({ containers: 'pyxis' }).name('a').image('a:1').conc(1)`, {
    'outcomes.jsonl': '{"stage": "fixedSeq", "conc": 1, "status": "failed", "cause": "No tokens."}\n',
  });
  // A stand-in that answers as srtctl 1.0.68 does, and starts a job that only writes its log and a failed point.
  const srtctl = `[[ "$1 $2 $4 $6" == 'apply -f -o --json' && -f $SRTSLURM_CONFIG ]] || exit 2
    id=$(sbatch --parsable -J "$RUNNER_NAME" -o /dev/null --wrap "mkdir -p $5/\\$SLURM_JOB_ID/logs && cp outcomes.jsonl $5/\\$SLURM_JOB_ID/logs && cp $3 $5/\\$SLURM_JOB_ID/logs/sweep_\\$SLURM_JOB_ID.log")
    echo '{"status": "submitted", "slurm_job_id": "'$id'"}'`;
  const { exitCode, stderr } = await site.benchsmith(['submit', '--via=srtctl', '--wait', '--set=image=a:2'], {
    commands: { srtctl },
  });
  expect(exitCode).toBe(1);
  expect(stderr).toContain('a: failed, fixedSeq at concurrency 1: No tokens.');
  const { stdout: recipe } = await site.benchsmith(['logs']);
  expect(recipe).toContain(`${snapshotsOf(site.folder)[0]}/runtime`);
  expect(recipe).toMatch(/container: ['"]?a:2/);
});
