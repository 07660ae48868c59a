import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sum } from '../../dsl/data.js';
import { tp4 } from '../../dsl/index.js';
import { formatPlan } from '../../dsl/stored-plan.js';
import { collect } from '../../results/collect.js';
import { costOf, type Part } from '../../results/cost/cost.js';
import { reportOf } from '../../results/report/report.js';
import { repository } from '../support/requirements.js';
import { benchsmith, sandbox } from '../support/sandbox.js';
import { rawResult, start } from './support/files.js';
import { disagg, only, pointFile, served, single, srtctlRun, write, writeRun } from './support/runs.js';
import { timedRun, timeline } from './support/timed.js';

const pair = only(single.conc([4, 16]));
const [low, high] = [4, 16].map((conc) => rawResult(conc).duration) as [number, number];
const secondsBy = (parts: readonly Part[]) => Object.fromEntries(parts.map(({ name, seconds }) => [name, seconds]));
const near = (seconds: Record<string, number>) =>
  Object.fromEntries(Object.entries(seconds).map(([name, value]) => [name, expect.closeTo(value)]));

async function cost(...paths: string[]) {
  const found = costOf(await collect(paths));
  for (const parts of [found.byUse, found.byPhase, found.byBenchmark, found.byOutcome]) {
    expect(sum(parts.map(({ gpuHours }) => gpuHours))).toBeCloseTo(found.total.gpuHours, 9);
    expect(sum(parts.map(({ share }) => share))).toBeCloseTo(1, 9);
  }
  return found;
}

function brokenRun(runs: string, job: number, fault: string, seconds: number) {
  const allocation = only(disagg.name(`broken${job}`).conc(4));
  const status = {
    state: 'failed',
    failure: { cause: 'x', fault, phase: 'workers' },
    ...timeline(job, { workers: seconds }),
  };
  return writeRun(runs, allocation, { job, status, files: { [pointFile(allocation, 4)]: undefined } });
}

test.each([false, true])('only the measured window of a point is sound (older status: %s)', async (isOld) => {
  const found = await cost(timedRun(sandbox(), pair, { isOld, before: { images: 900, workers: 600 } }));
  expect(found.total.gpuHours).toBeCloseTo((8 * 2130) / 3600);
  expect(secondsBy(found.byUse)).toEqual(
    near({
      'sound points': low + high,
      'warm-up and client': 610 - low - high,
      fetching: 900,
      'start-up': 600,
      teardown: 20,
    }),
  );
  expect(found.wastes[0]).toMatchObject({ seconds: 900, remedy: expect.stringContaining('prepare') });
});

test('a job pays for every GPU of its nodes', async () => {
  expect((await cost(timedRun(sandbox(), only(served().agg(tp4).fixedSeq(8192, 1024).conc(4))))).items[0]!.gpus).toBe(
    8,
  );
});

test('a job that shares its node pays only for the GPUs that it asks for', async () => {
  const share = only(
    served()
      .agg(tp4)
      .fixedSeq(8192, 1024)
      .conc(4)
      .slurm({ directives: { gres: 'gpu:4' } }),
  );
  const gpusWhere = async (exclusive: boolean) => {
    const cluster = { ...share.cluster, slurm: { ...share.cluster.slurm, exclusive } };
    return (await cost(timedRun(sandbox(), { ...share, cluster }))).items[0]!.gpus;
  };
  expect([await gpusWhere(false), await gpusWhere(true)]).toEqual([4, 8]);
});

test('a pass stays sound until a later job has measured the point', async () => {
  const runs = sandbox();
  timedRun(runs, pair);
  write(join(runs, '.submitted/again.1'), {
    'plan.json': formatPlan([pair]),
    'submission.json': { jobId: '2', name: pair.name, via: 'sbatch', submittedAt: start + 1e6, folder: '2-again' },
  });
  const found = await cost(runs);
  expect(found.total.jobs).toBe(2);
  expect(found.sound.seconds).toBeCloseTo(low + high);
  expect(found.wastes.map(({ name }) => name)).toEqual(['Server start-up']);
});

test.each([
  ['Jobs that were cancelled', 'cancelled', 'none', 'workers'],
  ['Faults of Slurm', 'failed', 'slurm', 'workers'],
  ['Points that failed', 'failed', 'benchmark', 'eval-gsm8k'],
])('neither a canary nor a longer limit is the remedy for: %s', async (waste, state, fault, phase) => {
  const status = {
    state,
    failure: { cause: 'x', fault, phase },
    points: [],
    ...timeline(1, { nodes: 5, [phase]: 95 }),
  };
  const files = { 'logs/eval_results/results_1.json': undefined };
  const { wastes } = await cost(writeRun(sandbox(), only(single.conc(4).eval('gsm8k'), 1), { status, files }));
  expect(wastes).toMatchObject([{ name: waste, seconds: 100, remedy: expect.not.stringMatching(/canary|timeLimit/) }]);
});

test('replaced, failed and cut points are not sound, and each waste has its remedy', async () => {
  const runs = sandbox();
  timedRun(runs, pair);
  timedRun(runs, only(single.conc(4)), { job: 2 });
  const other = only(single.name('late').conc([4, 16]));
  const points = [{ stage: 'fixedSeq', conc: 4, status: 'passed', seconds: 200 }];
  const status = { state: 'timeout', points, ...timeline(3, { workers: 600, 'fixed-sequence': 3200 }) };
  writeRun(runs, other, { job: 3, status, files: { [pointFile(other, 16)]: undefined } });
  brokenRun(runs, 4, 'benchmark', 2000);
  brokenRun(runs, 5, 'node', 90);
  // The job passed it, but its file does not hold up.
  const forged = only(single.name('forged').conc(4));
  timedRun(runs, forged, { job: 6, files: { [pointFile(forged, 4)]: rawResult(4, { completed: 1 }) } });

  const found = await cost(runs);
  expect(secondsBy(found.byUse)).toMatchObject(
    near({ 'sound points': 2 * low + high, 'replaced points': low, 'failed points': 3200 }),
  );
  expect(found.byOutcome.map(({ name, jobs }) => [name, jobs])).toEqual([
    ['failed', 2],
    ['timeout', 1],
    ['passed', 3],
  ]);
  expect(
    found.wastes.map(({ seconds, remedy }) => [Math.round(seconds), /--\w[\w-]+|shareServers/.exec(remedy)![0]]),
  ).toEqual([
    [2000, '--canary'],
    [3000, '--dry-run'],
    [1800, 'shareServers'],
    [830, '--hold-on-failure'],
    [90, '--retry'],
    [Math.round(low), '--resume'],
  ]);
});

test('a job that left no ending counts until it last wrote, and one that never started for nothing', async () => {
  const runs = sandbox();
  const status = { state: 'running', ...timeline(1, { workers: 600, 'fixed-sequence': undefined }) };
  const files = { 'job.log': '', [pointFile(pair, 16)]: undefined };
  const folder = writeRun(runs, pair, { status, files });
  utimesSync(join(folder, 'job.log'), start + 1000, start + 1000);
  // As a copy would leave it.
  for (const file of ['status.json', 'logs/sa-bench_isl_8192_osl_1024'])
    utimesSync(join(folder, file), start + 1e6, start + 1e6);
  const submission = { jobId: '2', name: 'queued', via: 'sbatch', submittedAt: start, folder: '2-queued' };
  write(join(runs, '.submitted/queued.1'), {
    'plan.json': formatPlan([only(single.name('queued').conc(4))]),
    'submission.json': submission,
  });

  const found = await cost(runs);
  expect(secondsBy(found.byOutcome)).toEqual(near({ unfinished: 1000, 'never started': 0 }));
  expect(secondsBy(found.byUse)).toEqual(near({ 'start-up': 600, 'sound points': low, unknown: 400 - low }));
  expect(found.notes).toEqual([expect.stringContaining('Job 1 is still running, or was killed outright')]);

  const lost = { ...submission, jobId: '1', name: pair.name, endState: 'NODE_FAIL' };
  write(join(runs, '.submitted/lost.1'), { 'submission.json': lost });
  expect((await cost(runs)).wastes).toContainEqual(
    expect.objectContaining({ seconds: expect.closeTo(400 - low), remedy: expect.stringContaining('--retry') }),
  );
});

test('held servers are paid for once, and only the time between runs is idle', async () => {
  const runs = sandbox();
  const hold = { seconds: 9000, idleSeconds: 900 };
  const holder = writeRun(runs, { ...pair, stages: [], hold }, { status: timeline(1, { workers: 600, hold: 3000 }) });
  const run = timedRun(runs, { ...pair, heldBy: '1' }, { job: 1.1, before: {} });
  const both = await cost(runs);
  expect(both.total.gpuHours).toBeCloseTo(8);
  expect(both.wastes[0]).toMatchObject({ seconds: 3000 - 630, remedy: expect.stringContaining('serve --idle') });
  expect(secondsBy((await cost(holder)).byUse)).toEqual({ 'start-up': 600, 'idle servers': 2370, unknown: 630 });
  expect((await cost(run)).total.seconds).toBeCloseTo(630);
});

test("a preparation and a run on the user's server hold no GPU", async () => {
  const runs = sandbox();
  writeRun(runs, { ...pair, stages: [], prepares: [pair.name] }, { status: timeline(1, { images: 900 }) });
  timedRun(runs, { ...pair, server: { url: 'http://127.0.0.1:1', pages: [] } }, { job: 2, before: {} });
  expect(await cost(runs)).toMatchObject({ total: { gpuHours: 0, seconds: expect.closeTo(1530) }, wastes: [] });
});

test('a job of srtctl is timed by its log, or else only by its points', async () => {
  const lines = {
    '08:00:00': 'Sweep Orchestrator',
    '08:20:00': 'Server is healthy - starting benchmark',
    '08:29:00': 'Benchmark completed successfully',
    '08:29:01': 'Cleanup',
    '08:30:00': 'Done',
  };
  const files = {
    'logs/sweep_7.log': Object.entries(lines)
      .map(([time, text]) => `2027-01-15 ${time} [INFO] ${text}\n`)
      .join(''),
    '7.json': { generated_at: '2027-01-15 08:00:00', resources: { gpus_per_node: 8, agg_nodes: 1 } },
    'sbatch_script.sh': '#!/bin/bash\n#SBATCH --nodes=2\n',
  };
  const found = await cost(srtctlRun(sandbox(), pair, files));
  expect(found).toMatchObject({ total: { gpuHours: expect.closeTo(8) }, byOutcome: [{ name: 'passed' }] });
  expect(secondsBy(found.byPhase)).toEqual(near({ 'start-up': 1200, benchmark: 541, teardown: 59 }));
  expect(await cost(srtctlRun(sandbox(), pair))).toMatchObject({
    total: { seconds: expect.closeTo(low + high) },
    notes: [expect.stringMatching(/no record of its times.*its workers' GPUs/)],
  });
});

test("the first release's folders, of a cluster with no GPUs, are shared out by time", async () => {
  const found = await cost(join(repository, 'test/formats/fixtures/v1/runs'));
  expect(found.total).toMatchObject({ jobs: 2, gpuHours: 0, seconds: expect.closeTo(44.93 + 13.824) });
  expect(found.sound.seconds).toBeGreaterThan(13.09);
});

test("cost prints the project's runs as the report shows them, and names a folder that it cannot count", async () => {
  const project = sandbox();
  expect(await benchsmith(project, ['cost'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no runs yet'),
  });
  const runs = join(project, 'runs');
  timedRun(runs, pair);
  brokenRun(runs, 2, 'benchmark', 900);
  const { stdout, exitCode } = await benchsmith(project, ['cost']);
  expect(exitCode).toBe(0);
  expect(stdout).toMatchInlineSnapshot(`
    "Cost
    2 jobs spent 6.73 GPU-hours.
    Sound points took 7.7% of that (0.519 GPU-hours).
    The largest waste is jobs that failed before any point passed, at 59.4% (4 GPU-hours).
    Use submit --canary, so that one job fails for all that share its risk. prepare finds a bad image or flag without GPUs.
    Spent on            Jobs  Job time  GPU-hours   Share
    sound points           1  3m53s         0.519    7.7%
    warm-up and client     1  6m17s         0.837   12.4%
    start-up               2  25m            5.33   79.2%
    teardown               1  20s          0.0444    0.7%
    total                  2  35m30s         6.73  100.0%

    Cost by phase
    Phase           Jobs  Job time  GPU-hours  Share
    workers            2  25m            5.33  79.2%
    fixed-sequence     1  10m10s         1.36  20.1%
    teardown           1  20s          0.0444   0.7%

    Cost by benchmark
    Benchmark  Jobs  Job time  GPU-hours  Share  In sound points
    broken2       1  15m               4  59.4%             0.0%
    single        1  20m30s         2.73  40.6%            19.0%

    Cost by outcome
    Outcome  Jobs  Job time  GPU-hours  Share
    failed      1  15m               4  59.4%
    passed      1  20m30s         2.73  40.6%

    Waste
    Waste                                     Jobs  Job time  GPU-hours  Share  Remedy
    Jobs that failed before any point passed     1  15m               4  59.4%  Use submit --canary, so that one job fails for all that share its risk. prepare finds a bad image or flag without GPUs.
    Server start-up                              1  10m            1.33  19.8%  Load once for several workloads with shareServers(), or with serve and run while tuning. paths.compileCache keeps compiled kernels between jobs."
  `);
  const { caption } = reportOf(await collect([runs])).sections.find(({ table }) => table.title === 'Cost')!.table;
  expect(stdout.replaceAll('\n', ' ')).toContain(caption);

  write(runs, { '3-damaged/status.json': '{' });
  const json = await benchsmith(project, ['cost', 'runs', '--format=json']);
  expect(json).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Not counted: runs/3-damaged') });
  expect(JSON.parse(json.stdout).total.jobs).toBe(2);
});
