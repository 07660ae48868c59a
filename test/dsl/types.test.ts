import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { noCache } from '../../cli/generate/cache.js';
import { recipeProject } from '../../cli/generate/recipe-project.js';
import { typeCheck } from '../../cli/generate/type-check.js';
import { sandbox } from '../support/sandbox.js';

const prelude = `import { type Benchmark, cluster, defineCluster, dep8, selectEvals, tp8 } from 'benchsmith';
const served = cluster('mi355x').agg(tp8);
const mixed = [served, served.model('dsv4').engine('vllm')];
const tuned = (benchmark: Benchmark) => benchmark.flags({ x: 1 });
const swept = served.fixedSeq(8, 8).conc([1]);
`;

const misuses = [
  [`cluster('mi356x')`, 'There is no cluster called mi356x.'],
  [`served.model('dsv5')`, 'There is no model called dsv5.'],
  [`swept.eval('gsm9k')`, 'There is no eval called gsm9k.'],
  [`served.conc([1])`, 'Call .fixedSeq() or .agentic() before .conc().'],
  [`cluster('mi355x').fixedSeq(8, 8).conc([1])`, 'Call .agg() or .disagg() before .conc().'],
  [`cluster('h200').engine('vllm').agg(tp8).fixedSeq(8, 8).conc([1])`, 'Call .model() before .conc().'],
  [`served.model('dsr1-fp8').fixedSeq(8, 8).conc([1])`, 'Call .engine() before .conc().'],
  [`served.fixedSeq(8, 8).eval('gsm8k')`, 'Call .conc() before .eval().'],
  [`swept.eval({ framework: 'bfcl', suite: 'minimax_m3_full' })`, 'minimax_m3_full'],
  [`swept.eval('gsm8k', { limt: 5 })`, 'There is no option called limt here. Did you mean limit?'],
  [`served.fixedSeq(8, 8, { rangeRation: 1 })`, 'Did you mean rangeRatio?'],
  [`served.engine('sglan')`, 'sglan'],
  [`served.disagg({ prefill: tp8 })`, "'decode' is missing"],
  [`served.agg(8)`, 'Layout'],
  [`served.flags({ x: ({ concurrency }) => concurrency })`, "'concurrency' does not exist"],
  [`served.speculate({ method: 'mtp' })`, "'steps' is missing"],
  [`cluster('h200').conc(1)`, 'Call .model() before .conc().'],
  [`served.flags('decoed', { x: 1 })`, 'decoed'],
  [`swept.vary({ a: [1] }, (each, { b }) => each.flags({ b }))`, "'b' does not exist"],
  [`swept.vary({ a: ['x'] }, (each, { a }) => each.context(a))`, 'not assignable'],
  [`swept.vary({ a: 1 }, (each) => each)`, 'not assignable'],
  [`swept.vary({ a: [1] }, (each) => void each)`, 'not assignable'],
  [`served.vary({ a: [1] }, (each, { a }) => each.conc(a))`, 'Call .fixedSeq() or .agentic() before .conc().'],
  [`defineCluster({ name: 'lab', containers: 'docker' })`, 'docker'],
];

const sound = [
  `cluster('mi355x').disagg({ prefill: tp8, decode: dep8 }).fixedSeq(8192, 1024).conc([256, 512]).eval('gsm8k')`,
  `swept.flags(({ conc, layout }) => ({ 'max-running-requests': conc * layout.workers, 'not-catalogued': [1] }))`,
  `swept.eval({ framework: 'lm-eval', suite: 'hellaswag' }).eval({ framework: 'bfcl', suite: 'bfcl_smoke' })`,
  `[swept, swept.engine('vllm').model('dsv4').conc(1)] satisfies Benchmark[]`,
  `served.fixedSeq(8, 8, { percentiles: [50, 99] as const }).conc([1, 2] as const)`,
  `mixed.map((each) => each.flags({ x: ({ conc }) => conc }).env('agg', ({ role }) => ({ A: role })).fixedSeq(8, 8).conc(1))`,
  `selectEvals([served.with(tuned), ...mixed.map(tuned)].map((each) => each.fixedSeq(8, 8).conc(1).eval('gsm8k')))`,
  `swept.vary({ via: ['nixl', 'mori'], layout: [tp8, dep8] }, (each, { via, layout }) => each.agg(layout).transfer(via))`,
  `swept.vary({ draft: { off: null, on: { method: 'mtp', steps: 1 } } }, (each, { draft }) => each.speculate(draft))`,
  `served.vary({ isl: [8, 16] }, (each, { isl }) => (isl > 8 ? [] : each.fixedSeq(isl, 8))).map((each) => each.conc(1))`,
  `selectEvals(swept.vary({ a: [1] }, (outer) => outer.vary({ 'page-size': [1, 64] }, (each, flags) => each.flags(flags))))`,
  `served.custom({ command: 'true' }).eval('gsm8k')`,
];

beforeAll(() => import('../../cli/build.js'));

it('explains each misuse on its own line, and accepts the near misses', async () => {
  const lines = [...misuses.map(([code]) => code), ...sound];
  const file = join(sandbox({ 'recipe.ts': prelude + lines.map((line) => `void (${line});`).join('\n') }), 'recipe.ts');
  const diagnostics = (await typeCheck([file], noCache)).get(file);
  const found = diagnostics.map(({ place, message }) => [lines[place.line - prelude.split('\n').length], message]);
  expect(found).toEqual(misuses.map(([code, sentence]) => [code, expect.stringContaining(sentence)]));
});

it("completes an engine's flags", () => {
  const text = `${prelude}served.flags({  });`;
  const file = join(sandbox({ 'recipe.ts': text }), 'recipe.ts');
  const service = recipeProject([file]).getLanguageService().compilerObject;
  const offered = service.getCompletionsAtPosition(file, text.length - 4, {}).entries.map(({ name }) => name);
  expect(offered).toContain('"max-running-requests"');
  expect(offered).not.toContain('"max-num-seqs"');
});
