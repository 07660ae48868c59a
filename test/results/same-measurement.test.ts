// Resume, curves, diff and baselines must give one answer to each edit.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Sighting } from '../../cli/jobs/observer.js';
import { remaining } from '../../cli/jobs/resume.js';
import { emptySnapshot, fill } from '../../cli/jobs/snapshot.js';
import { diffPlans } from '../../dsl/diff/diff.js';
import { type Benchmark, cluster, defineModel, models, tp8 } from '../../dsl/index.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { collect } from '../../results/collect.js';
import { compare } from '../../results/compare.js';
import { sandbox } from '../support/sandbox.js';
import { only, srtctlRun, writeRun } from './support/runs.js';

const on = (site = {}, model = {}) =>
  cluster('h200', site)
    .model(defineModel({ ...models['dsr1-fp8'], ...model }))
    .engine('sglang')
    .image('lmsysorg/sglang:v0.5.16-cu130')
    .agg(tp8)
    .name('a')
    .fixedSeq(1024, 1024)
    .conc(4);
const base = on();
const replay = (file: string, thinking = true) => base.agentic({ traces: { file }, thinking });

const launchers = {
  sbatch: (parent: string, allocation: Allocation, job: number) => writeRun(parent, allocation, { job }),
  srtctl: (parent: string, allocation: Allocation, job: number) => srtctlRun(parent, allocation, {}, job),
};

function reruns(before: Allocation, after: Allocation) {
  const points = before.stages.flatMap(({ kind, suite, conc }) =>
    conc.map((each) => ({ stage: kind, suite, conc: each, status: 'passed' })),
  );
  const passed = { job: { folder: writeRun(sandbox(), before) }, state: 'passed', status: {}, points };
  return remaining([after], [passed as Sighting]).length > 0;
}

const verdicts = {
  nothing: { reruns: false, diff: 'no change', curves: 1, compares: true },
  logistics: { reruns: false, diff: 'changed', curves: 1, compares: true },
  system: { reruns: true, diff: 'changed', curves: 2, compares: true },
  question: { reruns: true, diff: 'incomparable', curves: 2, compares: false },
};

describe.each([
  ['sbatch', 'sbatch'],
  ['srtctl', 'srtctl'],
  ['sbatch', 'srtctl'],
] as const)('under %s and then %s', (first, second) => {
  test.each<[string, keyof typeof verdicts, Benchmark, Benchmark]>([
    ['weights of another model', 'nothing', base, on({ paths: { models: { other: '/w' } } })],
    ['an unused image alias', 'nothing', base, on({ imageAliases: { other: 'i:1' } })],
    ['data for a suite that does not run', 'nothing', base, on({ paths: { datasets: { gsm8k: '/d' } } })],
    ['the threshold of a suite that does not run', 'nothing', base, on({}, { thresholds: { gsm8k: 0.5 } })],
    ['the time limit', 'logistics', base, base.slurm({ timeLimit: '30', readySeconds: 60 })],
    ['the folder of runs', 'logistics', base, on({ paths: { runs: '/scratch' } })],
    ['the config key', 'logistics', base, base.labels({ configKey: 'other' })],
    ['the partition', 'system', base, base.slurm({ partition: 'other' })],
    ['a partition as a directive', 'system', base, base.slurm({ directives: { partition: 'other' } })],
    ['a flag', 'system', base, base.flags({ 'page-size': 2 })],
    ['the tokenizer', 'question', base, on({}, { tokenizer: 'org/other' })],
    ["the client's tokenizer", 'question', base, base.client({ env: { TOKENIZER: 'org/other' } })],
    ['thinking', 'question', replay('./a/t.jsonl'), replay('./a/t.jsonl', false)],
    ['the folder of traces', 'question', replay('./a/t.jsonl'), replay('./b/t.jsonl')],
  ])('%s changes: %s', async (_, verdict, earlier, later) => {
    const [before, after] = [only(earlier), only(later)];
    const runs = [launchers[first](sandbox(), before, 1), launchers[second](sandbox(), after, 2)];
    const { changes } = diffPlans([before], [after]);
    expect({
      reruns: reruns(before, after),
      diff: changes.some((each) => each.incomparable) ? 'incomparable' : changes.length ? 'changed' : 'no change',
      curves: new Set((await collect(runs)).points.map(({ series }) => series)).size,
      compares: compare(await collect([runs[1]]), await collect([runs[0]])).changes.length > 0,
    }).toEqual(verdicts[verdict]);
  });
});

test('a gate that a point was not held to makes it run again', () => {
  const scored = (threshold: number) => only(base.eval('gsm8k', { threshold }), 1);
  expect(reruns(scored(0.9), scored(0.9))).toBe(false);
  expect(reruns(scored(0.9), scored(0.95))).toBe(true);
  expect(reruns(only(base), only(base.power()))).toBe(true);
});

describe('points under sbatch and under srtctl', () => {
  const curveOf = async (parent: string) =>
    (await collect([parent])).points.map(({ series, step, conc }) => [series, step.workload, conc, step.settings.id]);

  test.each<[string, Benchmark]>([
    ['fixed sequences', base],
    ['a site with srtctl 1.x', on({ srtLayout: 'legacy' })],
    ['files of the project, which a submission copies', replay('./a/t.jsonl').setupScript('./patch.sh')],
  ])('form one curve: %s', async (_, benchmark) => {
    const [parent, project] = [sandbox(), sandbox({ 'a/t.jsonl': '{}', 'patch.sh': 'true' })];
    mkdirSync(join(project, 'generated'));
    const later = only(benchmark.conc(8));
    const snapshot = emptySnapshot(later, join(project, 'generated'), 'srtctl');
    fill(snapshot, 'srtctl');
    writeRun(parent, only(benchmark));
    srtctlRun(parent, later, { 'config.yaml': readFileSync(snapshot.file, 'utf8') });
    const [[series, workload, , id], ...others] = await curveOf(parent);
    expect([series, others]).toEqual(['a', [['a', workload, 8, id]]]);
  });

  test('stand in for each other, each stage for its like', async () => {
    const after = { afterThroughput: true };
    const [parent, allocation] = [sandbox(), only(base.eval('gsm8k', after).eval('bfcl_smoke', after))];
    writeRun(parent, allocation);
    srtctlRun(parent, allocation);
    const { points, evals } = await collect([parent]);
    expect([...points, ...evals].map(({ series, run }) => `${series} ${run.jobId}`)).toEqual(['a 7', 'a 7', 'a 7']);
  });
});
