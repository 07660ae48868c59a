import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cluster, dep8, doubling, selectEvals, tp4, tp8 } from 'benchsmith';
import { describe, expect, it } from 'vitest';
import { markEvals } from '../../dsl/inferencex/eval-marks.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { referenceData } from '../support/requirements.js';

const base = cluster('h200').model('dsr1-fp8').engine('sglang').image('i').fixedSeq(8192, 1024);
const evalsOf = (benchmarks) =>
  benchmarks
    .flatMap((benchmark) => resolve(benchmark))
    .flatMap(({ name, stages }) => (stages[0].kind === 'eval' ? [[name, ...stages[0].conc]] : []));

const narrow = base.name('narrow').disagg({ prefill: tp8, decode: dep8 }).conc(doubling(4, 128));
const wide = base
  .name('wide')
  .disagg({ prefill: tp8.workers(2), decode: dep8 })
  .conc([64, 256, 512]);

it('evaluates each multi-node topology at its highest concurrency', () => {
  expect(evalsOf(selectEvals([narrow, wide]))).toEqual([
    ['narrow-gsm8k', 128],
    ['wide-gsm8k', 512],
  ]);
});

it('evaluates only the busiest, at its median, under the earlier rule', () => {
  expect(evalsOf(selectEvals([narrow, wide], { rule: 'median' }))).toEqual([['wide-gsm8k', 256]]);
});

it('evaluates single-node groups at their highest and their median', () => {
  const sweeps = [base.name('a').agg(tp8).conc(doubling(4, 128)), base.name('b').agg(tp4).conc([16, 64])];
  expect(evalsOf(selectEvals(sweeps))).toEqual([
    ['a-gsm8k-c64', 64],
    ['a-gsm8k-c128', 128],
    ['b-gsm8k', 64],
  ]);
});

it("keeps a benchmark's own eval, and never repeats it", () => {
  expect(evalsOf(selectEvals([narrow.eval('gsm8k', { conc: 4 }), wide.eval('gsm8k')]))).toEqual([
    ['narrow-gsm8k-c4', 4],
    ['narrow-gsm8k-c128', 128],
    ['wide-gsm8k', 512],
  ]);
});

it('passes over other lengths and low concurrencies', () => {
  expect(evalsOf(selectEvals([narrow.fixedSeq(1024, 1024), wide.conc([4, 8])]))).toEqual([]);
});

const golden = referenceData('inferencex/golden');

describe.skipIf(!golden)("on InferenceX's full sweep", () => {
  const read = (file) => JSON.parse(readFileSync(join(golden, file), 'utf8'));
  const marksOf = (rule, withAgentic) => {
    const rows = read('matrix-full-sweep.json').map(({ 'run-eval': marked, 'eval-conc': conc, ...row }) => row);
    const marks = [...markEvals(rows, rule, withAgentic)].sort(([a], [b]) => a - b);
    return marks.map(([index, conc]) => [index, rows[index].prefill ? conc : undefined]);
  };

  it('reproduces all 519 marks', () => {
    const expected = read('matrix-full-sweep.json').flatMap((row, index) =>
      row['run-eval'] ? [[index, row['eval-conc']]] : [],
    );
    expect(expected).toHaveLength(519);
    expect(marksOf('highest')).toEqual(expected);
  });

  it('reproduces the 325 of the median rule', () => {
    const expected = read('eval-marks-pr1000.json').map((mark) => [mark.index, mark['eval-conc']]);
    expect(expected).toHaveLength(325);
    expect(marksOf('median')).toEqual(expected);
  });

  it('reproduces the 645 with trace replays', () => {
    const rows = read('matrix-full-sweep.json');
    const identity = (row, conc) => [row.image, row['exp-name'], row.conc, conc];
    const expected = read('matrix-evals-only.json').map((row) => identity(row, row['eval-conc']));
    expect(marksOf('highest', true).map(([index, conc]) => identity(rows[index], conc))).toEqual(expected);
  });
});
