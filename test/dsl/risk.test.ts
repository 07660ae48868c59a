import { expect, it } from 'vitest';
import { type RiskGroup, riskGroups } from '../../dsl/risk.js';
import { labProject } from '../cli/jobs/lab.js';

it('groups jobs by risk, with the cheapest throughput job first', async () => {
  const { allocations } = await labProject(`
    on().name('wide').agg(tp8.pp(2)).conc(1),
    on().name('long').fixedSeq(100, 1000).conc(1),
    on().name('short').flags({ 'page-size': 64 }).conc(8).eval('gsm8k'),
    on().name('other-engine').engine('vllm').conc(1)`);
  const groups = riskGroups(allocations);
  expect(groups.map(({ canary, followers }) => [canary, ...followers].map(({ name }) => name))).toEqual([
    ['short', 'long', 'wide', 'short-gsm8k'],
  ]);
});

it('of jobs that hold as many GPUs, the one that will pass a point soonest is the canary', async () => {
  const { allocations } = await labProject(`
    on().name('replay').agg(tp4).agentic({ durationSeconds: 3600 }).conc(1),
    on().name('heavy').fixedSeq(1024, 1024).conc(2048),
    on().name('light').fixedSeq(8192, 1024).conc(4)`);
  const [{ canary, followers }] = riskGroups(allocations) as [RiskGroup];
  expect([canary, ...followers].map(({ name }) => name)).toEqual(['light', 'heavy', 'replay']);
});
