import { cluster, dep8, range, tp8 } from 'benchsmith';
import { expect, test } from 'vitest';
import { identityOf, settingsOf } from '../../dsl/identity.js';
import { checkPlan, resolvePlan } from '../../dsl/plan.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { formatPlan, parsePlan } from '../../dsl/stored-plan.js';

const base = cluster('h200').model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130').agg(tp8);
const chat = base.fixedSeq(1024, 1024).conc([16, 64]);
const named = chat.name('n');
const same = (benchmark) => benchmark;
const allocationsOf = (benchmarks) => benchmarks.flatMap((benchmark) => resolve(benchmark));
const namesOf = (benchmarks) => allocationsOf(benchmarks).map(({ name }) => name);

test('makes one sound benchmark for each combination, and the plan keeps its axes', () => {
  const grid = chat.vary({ fraction: [0.8, 0.9], chunk: [8192, 16384] }, (benchmark, { fraction, chunk }) =>
    benchmark.flags({ 'mem-fraction-static': fraction, 'chunked-prefill-size': chunk }),
  );
  const plan = checkPlan(resolvePlan(grid.map((benchmark) => ({ benchmark, source: 'r.ts' }))));
  expect(plan.diagnostics.filter(({ severity }) => severity !== 'note')).toEqual([]);
  const stored = parsePlan(formatPlan(plan.allocations), 'plan.json');
  expect(stored.map(({ name }) => name.replace('dsr1-fp8-h200-sglang-tp8-1k1k', ''))).toEqual([
    '-fraction0.8-chunk8192',
    '-fraction0.8-chunk16384',
    '-fraction0.9-chunk8192',
    '-fraction0.9-chunk16384',
  ]);
  expect(Object.entries(stored[1].axes)).toEqual([
    ['fraction', 0.8],
    ['chunk', 16384],
  ]);
  expect(stored[1].deployment.roles[0].flags).toMatchObject({
    'mem-fraction-static': 0.8,
    'chunked-prefill-size': 16384,
  });
});

test('an axis is no setting, whatever it is called', () => {
  const [varied] = allocationsOf(chat.vary({ conc: [1] }, same));
  const [plain] = resolve(chat);
  expect(plain).not.toHaveProperty('axes');
  expect(settingsOf(varied)).toEqual(settingsOf(plain));
  expect(identityOf(varied, varied.stages[0]).id).toBe(identityOf(plain, plain.stages[0]).id);
});

test.each([
  [[true, null], ['n-x-true', 'n-x-none'], true],
  [[tp8, dep8.workers(2)], ['n-x-tp8', 'n-x-2xdep8'], 'tp8'],
  [['a/b:v1.2', ''], ['n-x-a-b-v1.2', 'n-x-empty'], 'a/b:v1.2'],
  [[[4, 8], { method: 'mtp' }], ['n-x-4-8', 'n-x-method-mtp'], '[4,8]'],
  [{ old: () => 1, new: () => 2 }, ['n-x-old', 'n-x-new'], 'old'],
])('names the values %j', (x, names, first) => {
  const varied = named.vary({ x }, same);
  expect(namesOf(varied)).toEqual(names);
  expect(allocationsOf(varied)[0].axes).toEqual({ x: first });
});

test('values that would share a file name, or are long, still get short names of their own', () => {
  const names = namesOf(named.vary({ x: ['a/b', 'A:b', '../模', '../型', 'p'.repeat(300), 'p'.repeat(301)] }, same));
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(6);
  for (const name of names) expect(name).toMatch(/^[\w.-]{1,64}$/);
});

test("a name given inside or afterwards is whole, and evals follow their benchmark's", () => {
  const inside = named.vary({ x: [1] }, (benchmark, { x }) => benchmark.name(`own${x}`));
  const [after] = named.vary({ x: [1] }, same);
  expect(allocationsOf([...inside, after.name('later'), after.eval('gsm8k')])).toMatchObject(
    ['own1', 'later', 'n-x1', 'n-x1-gsm8k'].map((name) => ({ name, axes: { x: 1 } })),
  );
});

test('nests either way, and leaves out a combination that returns nothing', () => {
  const inner = (benchmark) => benchmark.vary({ b: [3, 4] }, (each, { b }) => (b === 3 ? each : []));
  expect(namesOf(named.vary({ a: [1, 2] }, inner))).toEqual(['n-a1-b3', 'n-a2-b3']);
  expect(namesOf(named.vary({ a: [1, 2] }, same).flatMap(inner))).toEqual(['n-a1-b3', 'n-a2-b3']);
  expect(namesOf(named.vary({ a: [1, 2] }, (each, { a }) => inner(each.name(`m${a}`))))).toEqual(['m1-b3', 'm2-b3']);
});

test.each([
  [{}, same, 'has no axis'],
  [{ x: [] }, same, 'The axis x has no values'],
  [{ x: 8 }, same, 'The axis x has no values'],
  [{ x: [1, 2, 1] }, same, 'has 1 twice'],
  [{ x: [NaN] }, same, 'Label its values'],
  [{ x: [same] }, same, 'Label its values'],
  [{ 'a b': [1] }, same, 'must start with a letter'],
  [{ x: [1] }, () => undefined, 'returned no benchmark'],
  [{ x: [1] }, (each) => each.vary({ x: [2] }, same), 'already varied by x'],
  [{ a: range(1, 100), b: range(1, 100) }, same, '10000 benchmarks (100 of a × 100 of b). The limit is 1000.'],
])('refuses %#', (axes, build, message) => expect(() => chat.vary(axes, build)).toThrow(message));
