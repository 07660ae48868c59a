import { describe, expect, test } from 'vitest';
import { runStatusOf } from '../../cli/jobs/job.js';
import type { Sighting } from '../../cli/jobs/observer.js';
import { asCollected, remaining } from '../../cli/jobs/resume.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { collect, type Collection, isSound } from '../../results/collect.js';
import { sandbox } from '../support/sandbox.js';
import { lmEvalResult, rawResult } from './support/files.js';
import { failedJob, only, pointFile, type RunOptions, single, writeRun } from './support/runs.js';

const swept = single.conc([16]);
const scoring = (threshold) => only(swept.eval('gsm8k', { threshold, afterThroughput: true }));

test.each([
  ['an ungated score', scoring('ungated'), scoring(0.9), { 'logs/eval_results/results_1.json': lmEvalResult(0.05) }],
  ['a point without power', only(swept), only(swept.power({ required: true })), {}],
])('%s does not stand in for a later attempt that fails a gate', async (_, lax, strict, files) => {
  const parent = sandbox();
  writeRun(parent, lax, { job: 1, files });
  expect(isSound(await collect([parent]))).toBe(true);
  writeRun(parent, strict, { job: 2, files });
  expect(isSound(await collect([parent]))).toBe(false);
});

const sweep = only(single.conc([4, 8]));
const nothing = { [pointFile(sweep, 4)]: undefined, [pointFile(sweep, 8)]: undefined };
const shown = ({ points }: Collection) => points.map(({ run, status }) => `${run.jobId} ${status}`);

describe('after a pass', () => {
  test.each([
    ['crashed', failedJob('agg_w0 exited with code 7'), 'agg_w0 exited with code 7.'],
    ['was cancelled', { state: 'cancelled' }, 'The job ended as cancelled.'],
    ['is still running', { state: 'running' }, 'The job is still running, or was killed outright.'],
  ])('a job that %s speaks, unless passes are kept', async (_, status, cause) => {
    const parent = sandbox();
    writeRun(parent, sweep, { job: 1 });
    writeRun(parent, sweep, { job: 2, files: nothing, status });
    const newest = await collect([parent]);
    expect([isSound(newest), shown(newest), newest.points[0].cause]).toEqual([
      false,
      ['2 missing', '2 missing'],
      cause,
    ]);

    const kept = await collect([parent], { keepPasses: true });
    expect([isSound(kept), shown(kept)]).toEqual([true, ['1 passed', '1 passed']]);
    expect(kept.notes).toContain(`single at concurrency 4 passed in job 1, which is shown, but not in job 2: ${cause}`);
  });

  test('a job that crashed is still named once a third has run its points', async () => {
    const parent = sandbox();
    writeRun(parent, sweep, { job: 1 });
    writeRun(parent, sweep, { job: 2, files: nothing, status: failedJob('x') });
    writeRun(parent, sweep, { job: 3 });
    const collection = await collect([parent]);
    expect([isSound(collection), shown(collection)]).toEqual([true, ['3 passed', '3 passed']]);
    expect(collection.notes).toContain('Job 2 (single) did not pass, and other jobs stand in for it: x.');
  });
});

describe('resume leaves to run what collect fails', () => {
  const passes = [4, 8].map((conc) => ({ stage: 'fixedSeq', conc, status: 'passed' }));
  const passed = { status: { points: passes } };
  const crashed = { files: nothing, status: failedJob('x') };
  const twin = only(single.name('twin').conc([4, 8]));
  const powered = only(single.conc([4, 8]).power({ required: true }));

  test.each<[string, number[], ...[Allocation, RunOptions][]]>([
    ['a pass', [], [sweep, passed]],
    ['a crash, then a pass', [], [sweep, crashed], [sweep, passed]],
    ['a pass, then a crash', [4, 8], [sweep, passed], [sweep, crashed]],
    ['a pass, then a crash of one point', [8], [sweep, passed], [only(single.conc([8])), crashed]],
    ['a pass, then a crash under another gate', [4, 8], [sweep, passed], [powered, crashed]],
    ['a crash, then a pass under another name', [4, 8], [sweep, crashed], [twin, passed]],
    ['a job that failed after its points', [4, 8], [sweep, { status: { ...failedJob('x'), points: passes } }]],
    ['a result that no longer passes', [8], [sweep, { ...passed, files: { [pointFile(sweep, 8)]: rawResult(4) } }]],
  ])('%s', async (_, left, ...jobs) => {
    const parent = sandbox();
    const sightings = jobs.map(([allocation, options], index) => {
      const folder = writeRun(parent, allocation, { ...options, job: index + 1 });
      const status = runStatusOf({ folder });
      // Submitted in the opposite order to that in which they ran.
      return { job: { folder, since: -index }, state: status.state, status, points: status.points } as Sighting;
    });
    const rest = remaining([sweep], await asCollected(sightings.toReversed()));
    expect(rest.flatMap(({ stages }) => stages[0].conc)).toEqual(left);
    expect(isSound(await collect([parent]))).toBe(left.length === 0);
    for (const allocation of rest) writeRun(parent, allocation, { job: 9 });
    expect(isSound(await collect([parent]))).toBe(true);
  });
});
