/** `collect` and `--resume` must agree on a search that took several jobs. */
import { shareServers } from 'benchsmith';
import { expect, test } from 'vitest';
import { runStatusOf } from '../../cli/jobs/job.js';
import type { Sighting } from '../../cli/jobs/observer.js';
import { asCollected, remaining } from '../../cli/jobs/resume.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { collect, isSound } from '../../results/collect.js';
import { sandbox } from '../support/sandbox.js';
import { rawResult } from './support/files.js';
import { failedJob, only, pointFile, type RunOptions, single, writeRun } from './support/runs.js';

const searching = (p50: number, more = {}) =>
  single.search({ conc: [1, 64], meet: { tokensPerUser: { p50 }, ...more } });
const sound = (conc: number, more = {}) => ({
  conc,
  figures: { throughput: conc, 'tokensPerUser.p50': 100 - conc, failedPercent: 0 },
  meets: [true],
  ...more,
});
const overloaded = (conc: number) => ({ conc, figures: { throughput: null }, meets: [false] });
const point = (conc: number, more = {}) => ({ stage: 'fixedSeq', conc, status: 'passed', ...more });

/** A job that found `found`, or else failed at `next`. */
function searched(allocation: Allocation, probes, { found = 0, next = 0 }): [Allocation, RunOptions] {
  const own = probes.filter(({ earlier, figures }) => !earlier && figures.throughput).map(({ conc }) => conc);
  const results = own.map((conc) => [pointFile(allocation, conc), rawResult(conc, { model_id: allocation.model.id })]);
  const tiers = [found ? { conc: found, outcome: 'found', why: 'It is so.' } : { conc: 1 }];
  const files = {
    [pointFile(allocation, 64)]: undefined,
    ...Object.fromEntries(results),
    'logs/search.json': { next: next || null, tiers, probes },
  };
  const points = [...own.map((conc) => point(conc)), ...(next ? [point(next, { status: 'failed', cause: 'x' })] : [])];
  return [allocation, { files, status: { points, ...(next && failedJob('x')) } }];
}

async function after(...jobs: [Allocation, RunOptions][]) {
  const parent = sandbox();
  const sightings = jobs.map(([allocation, options], index) => {
    const folder = writeRun(parent, allocation, { ...options, job: index + 1 });
    const status = runStatusOf({ folder });
    return { job: { folder, since: index }, state: status.state, status, points: status.points } as Sighting;
  });
  const [collection, judged] = [await collect([parent]), await asCollected(sightings)];
  return {
    collection,
    answers: collection.searches.map(({ found, outcome }) => found ?? outcome),
    /** The probes that each search still to run would go on from. */
    resumed: (allocation: Allocation) =>
      remaining([allocation], judged).map(({ stages }) => (stages[0].search.known ?? []).map(({ conc }) => conc)),
  };
}

const [strict, lax, lossy] = [searching(90), searching(60), searching(60, { failedPercent: 1 })].map((each) =>
  only(each),
);

test('a probe that failed is no failure once its search has gone on without it', async () => {
  const failed = searched(lax, [sound(1), sound(8)], { next: 64 });
  expect(isSound((await after(failed)).collection)).toBe(false);
  const known = [1, 8].map((conc) => sound(conc, { earlier: true }));
  const { collection, answers, resumed } = await after(
    failed,
    searched(lossy, [...known, overloaded(64), sound(32)], { found: 32 }),
  );
  expect([isSound(collection), answers, resumed(lossy)]).toEqual([true, [32], []]);
  expect(collection.points.map(({ conc }) => conc)).toEqual([1, 8, 32]);
});

test.each([
  ['failed', searched(lossy, [sound(1)], { next: 8 }), [1]],
  ['was overloaded', searched(lossy, [sound(1), overloaded(8)], { next: 4 }), [1]],
])('a probe that has since %s is not known to pass', async (_, later, known) => {
  const { resumed } = await after(searched(lax, [sound(1), sound(8)], { found: 8 }), later);
  expect(resumed(strict)).toEqual([known]);
});

test('the retry of a resumed search goes on from the probes of both jobs', async () => {
  const [stage] = lax.stages;
  const second = { ...lax, stages: [{ ...stage, search: { ...stage.search, known: [{ conc: 1, figures: {} }] } }] };
  const { resumed } = await after(searched(second, [sound(1, { earlier: true }), sound(8)], { next: 32 }));
  expect(resumed(second)).toEqual([[1, 8]]);
});

test('searches for other objectives each keep their answer', async () => {
  const { answers, resumed } = await after(
    searched(strict, [sound(1), sound(8)], { found: 8 }),
    searched(lax, [sound(1), sound(32)], { found: 32 }),
  );
  expect([answers, resumed(strict), resumed(lax)]).toEqual([[8, 32], [], []]);
});

test('a search stays done when a probe is run again as a plain point', async () => {
  const { resumed } = await after(searched(lax, [sound(1), sound(8)], { found: 8 }), [
    only(single.conc(8)),
    { status: { points: [point(8)] } },
  ]);
  expect(resumed(lax)).toEqual([]);
});

test('a job that was killed before its status had the last probe is unfinished', async () => {
  const [, { files }] = searched(lax, [sound(1), sound(8)], { next: 32 });
  const { answers } = await after([lax, { files, status: { state: 'running', points: [point(1)] } }]);
  expect(answers).toEqual(['unfinished']);
});

test('a probe does not displace the rounds of the same point in its job', async () => {
  const both = only(shareServers('both', [single.conc(8).repeat(2), searching(60)]));
  const files = { 'logs/8k1k-2/search.json': { next: null, tiers: [], probes: [sound(8)] } };
  for (const part of ['repeat-2', '8k1k-2'])
    files[pointFile(both, 8).replace('logs/', `logs/${part}/`)] = rawResult(8, { model_id: both.model.id });
  const { collection } = await after([both, { files, status: { points: [point(8, { part: '8k1k-2' })] } }]);
  expect(collection.points.map(({ repeats }) => repeats?.length)).toEqual([2]);
});
