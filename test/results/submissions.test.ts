import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeSubmission } from '../../cli/jobs/submission.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { formatPlan } from '../../dsl/stored-plan.js';
import { collect, isSound } from '../../results/collect.js';
import { sandbox } from '../support/sandbox.js';
import { start } from './support/files.js';
import { only, single, srtctlRun, write, writeRun } from './support/runs.js';

const [a, b] = ['a', 'b'].map((name) => only(single.name(name).conc([4])));

function submit(runs: string, allocation: Allocation, job: number, record = {}, output?: string) {
  const { name } = allocation;
  const snapshot = write(join(runs, `.submitted/${name}.${job}`), {
    'plan.json': formatPlan([allocation]),
    'slurm.out': output,
  });
  writeSubmission(snapshot, {
    ...{ jobId: String(job), name, jobName: name, via: 'sbatch', submittedAt: start + job, overrides: {} },
    ...{ folder: `${job}-${name}`, output: `.submitted/${name}.${job}/slurm.out`, ...record },
  });
  return snapshot;
}

async function verdicts(...paths: string[]) {
  const collection = await collect(paths);
  return [
    isSound(collection),
    ...collection.points.map(({ series, run, status }) => `${series} ${run.jobId} ${status}`),
  ];
}

test.each([
  ['was cancelled in the queue', { endState: 'CANCELLED' }, undefined, 'Slurm reports CANCELLED'],
  ['is still queued', {}, undefined, 'has not started'],
  ['died before it made its folder', { endState: 'FAILED' }, 'mkdir: No space left\n', 'slurm.out'],
])('the points of a job that %s are missing, until a later job has them', async (_, record, output, cause) => {
  const runs = join(sandbox(), 'runs');
  submit(runs, a, 1);
  writeRun(runs, a);
  submit(runs, b, 2, record, output);
  expect(await verdicts(runs, join(runs, '..'))).toEqual([false, 'a 1 passed', 'b 2 missing']);
  expect((await collect([runs])).points[1].cause).toContain(cause);
  expect(await verdicts(join(runs, '1-a'))).toEqual([true, 'a 1 passed']);
  writeRun(runs, b, { job: 3 });
  expect(await verdicts(runs)).toEqual([true, 'a 1 passed', 'b 3 passed']);
});

test('a job that never started speaks over an earlier pass, even one with its id', async () => {
  for (const job of [1, 2]) {
    const runs = sandbox();
    writeRun(runs, a, { status: { endedAt: start + 60 } });
    submit(runs, a, job, { submittedAt: start + 86_400 });
    expect(await verdicts(runs)).toEqual([false, `a ${job} missing`]);
  }
});

test('a run that was moved or deleted did start, and a snapshot that was not submitted is no job', async () => {
  const runs = sandbox();
  // This machine's clock is two minutes ahead of the node's.
  submit(runs, a, 1, { submittedAt: start + 120 });
  renameSync(writeRun(runs, a, { status: { endedAt: start + 60 } }), join(runs, 'first'));
  submit(runs, b, 2, { endState: 'COMPLETED' });
  submit(runs, b, 3, {}, '[10:00:00] Job 3 on node1 writes to /elsewhere/runs/3-b\n');
  submit(runs, b, 4, { via: 'srtctl', folder: '4' });
  write(runs, { '.submitted/b.held/plan.json': formatPlan([b]) });
  expect(await verdicts(runs)).toEqual([true, 'a 1 passed']);
});

test("a job under srtctl is ordered by its submission, since srtctl's own time has no zone", async () => {
  const runs = sandbox();
  writeRun(runs, a, { job: 3600 });
  srtctlRun(runs, a);
  submit(runs, a, 7, { via: 'srtctl', folder: '7', submittedAt: start + 7200 });
  expect(await verdicts(runs)).toEqual([true, 'a 7 passed']);
});

test('a folder whose runs are all gone is not sound', async () => {
  const runs = sandbox();
  submit(runs, a, 1, { endState: 'COMPLETED' });
  expect(await verdicts(runs)).toEqual([false]);
});

test('a damaged submission is a fault, and hides no run', async () => {
  const runs = sandbox();
  writeRun(runs, a);
  write(submit(runs, b, 2), { 'submission.json': '{"vers' });
  expect(await verdicts(runs)).toEqual([false, 'a 1 passed']);
});
