import { expect, test } from 'vitest';
import type { Sighting } from '../../../cli/jobs/observer.js';
import { overridden } from '../../../cli/jobs/overrides.js';
import { remaining } from '../../../cli/jobs/resume.js';
import { type Benchmark, cluster, tp8 } from '../../../dsl/index.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { formatPlan } from '../../../dsl/stored-plan.js';
import { sandbox } from '../../support/sandbox.js';

const base = cluster('mi355x').disagg({ prefill: tp8, decode: tp8 }).context(9472).fixedSeq(8192, 1024).conc([1, 2, 4]);
const withEval = base.power().eval('gsm8k', { afterThroughput: true });
const one = (benchmark: Benchmark) => resolve(benchmark)[0]!;
const point = (conc: number, status = 'passed', more = {}) => ({
  stage: 'fixedSeq',
  conc,
  status,
  file: 'kept.json',
  ...more,
});

function ran(allocation: Allocation, points: object[], state = 'failed') {
  const folder = sandbox({ 'plan.json': formatPlan([allocation]), 'logs/kept.json': '{}', 'logs/cut.json': '{"a": 1' });
  return {
    job: { id: '1', name: allocation.name, folder, since: 0 },
    state,
    detail: '',
    points,
    status: {},
  } as Sighting;
}

const left = (allocation: Allocation, ...earlier: Sighting[]) =>
  remaining([allocation], earlier).flatMap(({ stages }) => stages.map(({ kind, conc }) => [kind, ...conc].join(' ')));

test('points passed in any earlier job are left out, unless their result is gone or cut short', () => {
  const first = ran(one(base), [point(1), point(2, 'failed'), point(4, 'passed', { file: 'deleted.json' })]);
  expect(left(one(base), ran(one(base), [point(1, 'passed', { file: 'cut.json' })]))).toEqual(['fixedSeq 1 2 4']);
  expect(left(one(base), first)).toEqual(['fixedSeq 2 4']);
  expect(left(one(base), first, ran(one(base.conc([2, 4])), [point(2), point(4)]))).toEqual([]);
});

test.each<[string, Benchmark, string]>([
  ['name', base.name('other'), 'fixedSeq 2 4'],
  [
    'time limit and excluded nodes',
    base.slurm({ timeLimit: '20:00:00', directives: { exclude: 'n1' } }),
    'fixedSeq 2 4',
  ],
  ['image', base.image('other:1'), 'fixedSeq 1 2 4'],
  ['flag', base.flags('decode', { 'page-size': 1 }), 'fixedSeq 1 2 4'],
  ['range ratio', base.fixedSeq(8192, 1024, { rangeRatio: 0.9 }), 'fixedSeq 1 2 4'],
  ['partition', base.slurm({ partition: 'other' }), 'fixedSeq 1 2 4'],
])('after a change of %s', (_, changed, expected) => {
  expect(left(one(changed), ran(one(base), [point(1)]))).toEqual([expected]);
});

test('where power is required, points count only if their job lived to judge it', () => {
  const powered = one(base.conc(1).power({ required: true }));
  expect(left(powered, ran(powered, [point(1)]))).toEqual(['fixedSeq 1']);
  expect(left(powered, ran(powered, [point(1)], 'passed'))).toEqual([]);
  expect(left(powered, { ...ran(powered, [point(1)], 'timeout'), status: { endedAt: 1 } } as Sighting)).toEqual([]);
});

test('a job that has not ended is not submitted twice', () => {
  expect(left(one(base), ran(one(base.conc([1, 2])), [], 'pending'))).toEqual(['fixedSeq 4']);
});

test('a limited eval does not stand in for the full one', () => {
  const points = [point(1), point(2), point(4), point(4, 'passed', { stage: 'eval', suite: 'gsm8k' })];
  const limited = overridden(one(withEval), { evalLimit: 5 })!;
  expect(left(one(withEval), ran(limited, points))).toEqual(['eval 4']);
  expect(left(limited, ran(limited, points))).toEqual([]);
});

test('each override changes only what it applies to', () => {
  const all = { evalLimit: 5, agentxFast: true, requirePower: true };
  const [throughput, vendor] = resolve(base.eval('bfcl_smoke'));
  expect(overridden(vendor!, all)).toEqual(vendor);
  expect(overridden(throughput!, all)).toEqual({ ...throughput, power: { intervalMs: 1000, required: true } });
  expect(overridden(throughput!, { evalOnly: true })).toBeUndefined();
  expect(overridden(one(withEval), { ...all, evalOnly: true })).toMatchObject({
    power: undefined,
    stages: [{ limit: 5 }],
  });
  expect(overridden(one(base.agentic()), { agentxFast: true })).toEqual(one(base.agentic({ fast: true })));
});
