import { expect, test } from 'vitest';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { collect } from '../../results/collect.js';
import { compare, notRerun, regressed } from '../../results/compare.js';
import { sandbox } from '../support/sandbox.js';
import { rawResult } from './support/files.js';
import { disagg, only, pointFile, single, writeRun } from './support/runs.js';

/** Each point is [tokens/s per user, tokens/s per GPU], or null for one that left no result. */
type Curve = Record<number, [number, number] | null>;

function runOf(parent: string, curve: Curve, benchmark = single, job = 1) {
  const allocation: Allocation = only(benchmark.conc(Object.keys(curve).map(Number)));
  const files = Object.entries(curve).map(([conc, point]) => [
    pointFile(allocation, +conc),
    point ? rawResult(+conc, { median_tpot_ms: 1000 / point[0], total_token_throughput: point[1] * 8 }) : undefined,
  ]);
  return writeRun(parent, allocation, { job, files: Object.fromEntries(files) });
}

const earlier: Curve = { 4: [100, 200], 16: [50, 800], 64: [20, 2000] };
const against = async (curve: Curve, benchmark = single, baseline = earlier) =>
  compare(await collect([runOf(sandbox(), curve, benchmark)]), await collect([runOf(sandbox(), baseline)]));
const near = (value: number) => expect.closeTo(value, 9);

test('compares at equal concurrency, and along the frontier without going past its ends', async () => {
  const { changes } = await against({ 4: [125, 250], 16: [40, 900], 32: [25, 1350] }, single.image('sglang:v2'));
  expect(changes).toMatchObject([
    { throughput: near(0.25), interactivity: near(0.25), atEqualInteractivity: undefined },
    { throughput: near(0.125), interactivity: near(-0.2), atEqualInteractivity: near(900 / 1200 - 1) },
    { throughput: undefined, atEqualInteractivity: near(1350 / 1800 - 1) },
  ]);
  expect(changes.map((change) => regressed(change, 19))).toEqual([false, true, true]);
  expect(changes.map((change) => regressed(change, 20))).toEqual([false, false, true]);
});

test('a run does not regress from itself, though a point lies inside its frontier', async () => {
  const dented: Curve = { ...earlier, 128: [19, 900] };
  const { changes } = await against(dented, single, dented);
  expect(changes.map((change) => regressed(change, 0))).toEqual([false, false, false, false]);
  expect(changes[3].atEqualInteractivity).toBeUndefined();
});

test('a point that has lost its result has regressed', async () => {
  const { changes } = await against({ ...earlier, 64: null });
  expect(changes.map((change) => regressed(change, 100))).toEqual([false, false, true]);
});

test.each([
  ['range ratio', single.fixedSeq(8192, 1024, { rangeRatio: 1 })],
  ['chat template', single.fixedSeq(8192, 1024, { chatTemplate: false })],
  ['topology', disagg.name('single')],
  ['speculation', single.speculate({ method: 'mtp', steps: 1 })],
])('does not compare across a change of %s', async (_, changed) => {
  expect(await against(earlier, changed)).toEqual({ changes: [], baseline: [], unmatched: 3 });
});

test('prefers the baseline of the same name, and finds a renamed one', async () => {
  const parent = sandbox();
  runOf(parent, { 4: [100, 100] }, single.name('a'));
  runOf(parent, { 4: [100, 400] }, single.name('b'));
  const { changes } = compare(
    await collect([runOf(sandbox(), { 4: [100, 200] }, single.name('b'))]),
    await collect([parent]),
  );
  expect(changes[0].throughput).toBe(-0.5);
  expect((await against(earlier, single.name('renamed'))).changes).toHaveLength(3);
});

test("holds a benchmark to the baseline's variant with its settings, and not to a later experiment", async () => {
  const parent = sandbox();
  runOf(parent, { 4: [100, 400] }, single, 1);
  runOf(parent, { 4: [100, 100] }, single.flags({ slow: true }), 2);
  const both = await collect([parent]);
  const bumped = await collect([runOf(sandbox(), { 4: [100, 200] }, single.image('sglang:v2'))]);
  expect(compare(bumped, both).changes).toMatchObject([{ throughput: -0.5 }]);
  expect(compare(both, both).changes).toMatchObject([{ throughput: 0 }, { throughput: 0 }]);
});

test('lists the points that only the baseline has', async () => {
  const current = await collect([runOf(sandbox(), { 4: [100, 200] })]);
  const comparison = compare(current, await collect([runOf(sandbox(), earlier)]));
  expect(notRerun(comparison, current).map(({ conc }) => conc)).toEqual([16, 64]);
});
