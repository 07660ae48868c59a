import { expect, test } from 'vitest';
import { clientSteps } from '../../dsl/clients/index.js';
import { shareServers, tp8 } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { estimatesOf } from '../../results/cost/estimate.js';
import { readHistory } from '../../results/cost/history.js';
import { kindOf, phaseOf } from '../../results/cost/phases.js';
import { sandbox } from '../support/sandbox.js';
import { lmEvalResult } from './support/files.js';
import { only, served, single, write, writeRun } from './support/runs.js';
import { timedRun, timeline } from './support/timed.js';

const estimate = (runs: string, allocation: Allocation) =>
  estimatesOf([allocation], readHistory([runs], [allocation])).get(allocation.name);
const ladder = only(single.conc([1, 4, 16]));
const around = 600 + 10 + 20;

function after(allocation: Allocation, pace?: Parameters<typeof timedRun>[2]) {
  const runs = sandbox();
  timedRun(runs, allocation, pace);
  return runs;
}

test('phases are named as the script names them', () => {
  const other = served().agg(tp8).fixedSeq(1024, 1024).conc(4).profile();
  const all = [
    shareServers('both', [single.conc(4).repeat(2), served().agg(tp8).fixedSeq(1024, 1024).conc(4)]),
    other,
    single.conc(4).eval('gsm8k'),
  ];
  for (const allocation of all.flatMap((each) => resolve(each))) {
    const names = clientSteps(allocation).map(({ name }) => name);
    expect(allocation.stages.map(phaseOf)).toEqual(names);
    expect(new Set(names.map((name) => kindOf(name, allocation)))).toEqual(new Set(['stage']));
  }
});

test('a job takes its start-up, the points that it asks for, and its teardown', () => {
  const runs = after(ladder);
  const same = { runs: 1, likeness: 'same measurement', extrapolated: false };
  expect(estimate(runs, ladder)).toMatchObject({ ...same, seconds: expect.closeTo(around + 700) });
  expect(estimate(runs, only(single.name('renamed').conc(4)))).toMatchObject({
    ...same,
    seconds: expect.closeTo(around + 200),
  });
  expect(estimate(runs, only(single.conc(9)))).toMatchObject({ ...same, seconds: expect.closeTo(around + 300) });
  expect(estimate(runs, only(single.conc(4).repeat(3)))!.seconds).toBeCloseTo(620 + 3 * 210);
  const beyond = estimate(runs, only(single.conc(64)))!;
  expect(beyond.extrapolated).toBe(true);
  expect(beyond.seconds).toBeGreaterThan(around + 800);
});

test('the same measurement beats a newer one on other settings, and another question is no history', () => {
  const tuned = only(single.conc([1, 4, 16]).flags({ 'page-size': 64 }));
  const runs = after(tuned, { job: 2, seconds: () => 1000 });
  expect(estimate(runs, ladder)).toMatchObject({ likeness: 'other settings', seconds: expect.closeTo(around + 3000) });
  timedRun(runs, ladder);
  expect(estimate(runs, ladder)).toMatchObject({ likeness: 'same measurement', seconds: expect.closeTo(around + 700) });
  expect(estimate(runs, only(served().agg(tp8).fixedSeq(1024, 8192).conc(4)))).toBeUndefined();
  expect(estimate(runs, only(served('b200').agg(tp8).fixedSeq(8192, 1024).conc(4)))).toBeUndefined();
});

test('an older status shares the stage among its points as their results did', () => {
  const runs = after(ladder, { isOld: true });
  expect(estimate(runs, ladder)!.seconds).toBeCloseTo(around + 700);
  const [first, last] = [1, 16].map((conc) => estimate(runs, only(single.conc(conc)))!.seconds - 620);
  expect(last! / first!).toBeCloseTo(12492 / 10437);
});

test('an import is expected only for a new image, and is kept in mind as a cold start', () => {
  const runs = after(ladder, { before: { images: 900, workers: 600 } });
  expect(estimate(runs, ladder)).toMatchObject({ seconds: expect.closeTo(around + 710), slackSeconds: 890 });
  expect(estimate(runs, only(single.image('sglang:v2').conc([1, 4, 16])))!.seconds).toBeCloseTo(around + 1610);
});

test('jobs that were cut short, and damaged folders, do not shorten an estimate', () => {
  const runs = sandbox();
  const failure = { cause: 'x', fault: 'benchmark', phase: 'workers' };
  writeRun(runs, ladder, { job: 2, status: { state: 'failed', failure, ...timeline(2, { workers: 5, teardown: 1 }) } });
  write(runs, { 'a/plan.json': '{', 'b/plan.json': '{"allocations":[]}', file: 'x' });
  writeRun(runs, ladder, { job: 3, status: { phases: null } });
  expect(estimate(runs, ladder)).toBeUndefined();

  const points = [1, 4, 16].map((conc) => ({
    stage: 'fixedSeq',
    conc,
    ...(conc < 16 ? { status: 'passed', seconds: 100 * Math.sqrt(conc) } : { status: 'missing' }),
  }));
  const times = timeline(4, { workers: 600, 'fixed-sequence': 5300, teardown: 20 });
  writeRun(runs, ladder, { job: 4, status: { state: 'timeout', points, ...times } });
  expect(estimate(runs, ladder)).toMatchObject({ seconds: expect.closeTo(620 + 5300), extrapolated: true });
  timedRun(runs, ladder);
  expect(estimate(runs, ladder)).toMatchObject({ seconds: expect.closeTo(around + 700), runs: 2, extrapolated: false });
});

test("a replay's time follows its duration, and an eval's its samples", () => {
  const replay = (durationSeconds: number) => only(served().agg(tp8).agentic({ durationSeconds }).conc(8));
  expect(estimate(after(replay(3600), { seconds: () => 3900 }), replay(1200))).toMatchObject({
    likeness: 'other size',
    seconds: expect.closeTo(around + 1500),
  });

  const scored = (limit?: number) => only(single.conc(4).eval('gsm8k', { limit }), 1);
  const counts = { 'n-samples': { gsm8k: { original: 1000, effective: 100 } } };
  const files = { 'logs/eval_results/results_1.json': lmEvalResult(0.95, 0.96, counts) };
  const runs = after(scored(100), { seconds: () => 50, files });
  expect(
    [100, 200, 5000, undefined].map((limit) => Math.round(estimate(runs, scored(limit))!.seconds - around)),
  ).toEqual([50, 100, 500, 500]);
});

test('a search takes what the same search took, or else its likely probes', () => {
  const search = only(single.search({ conc: [1, 16], meet: { ttftMs: { p99: 2000 } } }));
  const runs = after(ladder);
  const guess = estimate(runs, search)!;
  expect(guess.extrapolated).toBe(true);
  expect(guess.seconds).toBeGreaterThan(around + 7 * 200);
  expect(guess.seconds).toBeLessThan(around + 7 * 400);
  timedRun(runs, search, { job: 2, seconds: () => 1234 });
  expect(estimate(runs, search)).toMatchObject({ seconds: around + 1234, extrapolated: false });
});

test('a run on held servers lends its points, and its holder the start-up', () => {
  const runs = after({ ...ladder, heldBy: '1' }, { job: 2, before: { start: 1 } });
  expect(estimate(runs, ladder)).toBeUndefined();
  const holder = { ...ladder, stages: [], hold: { seconds: 9000, idleSeconds: 900 } };
  writeRun(runs, holder, { status: timeline(1, { workers: 600, hold: 5000, teardown: 20 }) });
  expect(estimate(runs, ladder)).toMatchObject({ seconds: expect.closeTo(around + 700), runs: 2 });
});

test("a run on the user's own server, whose hardware is unknown, lends nothing", () => {
  const runs = after(only(single.conc([1, 4, 16]).flags({ 'page-size': 64, 'max-running-requests': 9 })));
  const server = { url: 'http://127.0.0.1:1', pages: [] };
  timedRun(runs, only(served().agg(tp8).fixedSeq(8192, 1024).conc(1).eval('gsm8k'), 1), { job: 3 });
  timedRun(runs, { ...ladder, server }, { job: 2, before: {}, seconds: () => 1 });
  expect(estimate(runs, ladder)!.seconds).toBeCloseTo(around + 700);
});
