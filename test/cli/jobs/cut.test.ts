import { join } from 'node:path';
import { expect, test } from 'vitest';
import { choose } from '../../../cli/jobs/choice/choose.js';
import { workloadName } from '../../../cli/jobs/choice/cut.js';
import { requireRerun } from '../../../cli/jobs/choice/rerun-of.js';
import { writeRun } from '../../results/support/runs.js';
import { recipe } from '../../support/project.js';
import { labProject } from './lab.js';

const recipes = `
  on().name('a').conc([2, 4, 8]).eval('gsm8k').eval('gpqa_diamond_cot_n_shot', { afterThroughput: true, threshold: 'ungated' }),
  on().name('split').conc([2, 4]).flags(({ conc }) => ({ 'max-running-requests': conc }))`;

test('a pattern keeps some points of an allocation, on the servers that all of them had', async () => {
  const { options, allocations } = await labProject(recipes);
  const chosen = async (patterns: string[], set?: string[]) =>
    (await choose(patterns, { ...options, set })).allocations;
  const points = async (...given: Parameters<typeof chosen>) =>
    (await chosen(...given)).map(({ name, stages }) => `${name} ${stages.map(({ conc }) => conc).join(' ')}`);
  expect((await chosen(['a@2']))[0].deployment).toEqual(allocations[0].deployment);
  expect(await points(['a@4', 'a@100_10:2', 'split@4'])).toEqual(['a 2,4', 'split-c4 4']);
  expect(await points(['a@2', 'a-gsm8k'])).toEqual(['a 2', 'a-gsm8k 8']);
  expect(await points(['split@16'], ['conc=16,32'])).toEqual(['split-c16 16']);
  await expect(chosen(['a@4,5'])).rejects.toThrow('a has no point at concurrency 5.');
  await expect(chosen(['a@8k1k:4'])).rejects.toThrow('a has no 8k1k point');
  await expect(chosen(['a@'])).rejects.toMatchObject({ code: 'no-such-allocation' });
});

test('a pattern keeps the rounds of a repeat, makes a plain point of a probe, and names a workload', async () => {
  const { options } = await labProject(recipes, {
    'recipes/more.ts': recipe(`import { shareServers } from 'benchsmith';
      const [short, long] = [base.conc([2, 4]).repeat(2), base.fixedSeq(128, 64).conc([2, 4])];
      export const both = shareServers('both', [short, long]);
      export const most = base.name('most').search({ conc: [2, 64], meet: { ttftMs: { p99: 2000 } } });`),
  });
  const stages = async (pattern: string) => (await choose([pattern], options)).allocations[0].stages;
  expect(await stages('both@64_64:4')).toMatchObject([1, 2].map((round) => ({ conc: [4], repeat: { round } })));
  expect(await stages('both@128_64:2')).toMatchObject([{ isl: 128, conc: [2] }]);
  expect(await stages('both@128x64:2')).toEqual(await stages('both@128_64:2'));
  expect(workloadName('fixedSeq', { isl: 1024, osl: 128 })).toBe('1k128');
  expect(await stages('most@3,24')).toMatchObject([{ conc: [3, 24] }]);
  expect((await stages('most@3'))[0]).not.toHaveProperty('search');
  await expect(stages('most@1')).rejects.toMatchObject({ code: 'no-such-point' });
});

test('the probes of a replay get a job each, and give no other workload their concurrency', async () => {
  const { options } = await labProject(
    `shareServers('both', [on().agentic().search({ conc: [1, 8], meet: { failedPercent: 1 } }), on().agentic({ thinking: false }).conc(4)])`,
  );
  const { allocations } = await choose(['both@2,4'], options);
  expect(allocations.map(({ stages }) => stages.flatMap(({ conc }) => conc))).toEqual([[2], [4, 4]]);
});

test('a rerun must have the settings of the run that it names', async () => {
  const { folder, options } = await labProject(recipes);
  const set = ['flags.page-size=64'];
  const run = writeRun(join(folder, 'runs'), (await choose(['a'], { ...options, set })).allocations[0]);
  const rerun = async (set?: string[]) => requireRerun((await choose(['a@4'], { ...options, set })).allocations, [run]);
  await rerun(set);
  await expect(rerun()).rejects.toMatchObject({ code: 'not-a-rerun' });
});
