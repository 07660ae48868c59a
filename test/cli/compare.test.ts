import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rerunsOf } from '../../cli/results/rerun.js';
import { type Benchmark, dep8 } from '../../dsl/index.js';
import { collect } from '../../results/collect.js';
import { contrast } from '../../results/comparison/contrast.js';
import { contrastTables } from '../../results/comparison/tables.js';
import { rawResult, start } from '../results/support/files.js';
import { disagg, only, pointFile, served, single, srtctlRun, write, writeRun } from '../results/support/runs.js';
import { benchsmith, sandbox } from '../support/sandbox.js';

/** A run with a speed for each concurrency. One with a speed of 0 left no result. */
function runOf(parent: string, job: number, benchmark: Benchmark, speeds: Record<number, number>, overrides?: object) {
  const allocation = only(benchmark.conc(Object.keys(speeds).map(Number)));
  const files = Object.entries(speeds).map(([conc, speed]) => [
    pointFile(allocation, +conc),
    speed ? rawResult(+conc, { speed, lengths: allocation.stages[0] as never }) : undefined,
  ]);
  const { name } = allocation;
  const record = {
    jobId: `${job}`,
    name,
    via: 'sbatch',
    submittedAt: start + job,
    folder: `${job}-${name}`,
    overrides,
  };
  if (overrides) write(parent, { [`.submitted/${name}.${job}/submission.json`]: record });
  return writeRun(parent, allocation, { job, files: Object.fromEntries(files) });
}

const [base, tuned] = [single.name('base'), single.name('tuned').flags({ 'page-size': 64 })];

test('names the settings and the rerun, and the same command then settles the points', async () => {
  const cwd = sandbox();
  const runs = join(cwd, 'runs');
  const compare = (...args: string[]) => benchsmith(cwd, ['compare', ...args]);
  runOf(runs, 12, base, { 2: 1, 4: 1, 8: 1, 16: 1, 32: 1 });
  const overrides = { set: ["env.NOTE=it's $HOME"], requirePower: true, evalLimit: 3, resume: true };
  runOf(runs, 13, tuned, { 4: 1.01, 8: 0.9, 16: 0.9, 32: 1.1, 64: 1 }, overrides);
  const first = await compare('runs/12-base', 'runs/13-tuned');
  expect(first.exitCode).toBe(0);
  expect(first.stdout).toMatchInlineSnapshot(`
    "Settings that differ
    Setting              A         B
    agg.flags.page-size  (unset)  64

    deepseek-ai/DeepSeek-R1-0528: 8192 in / 1024 out, range ratio 0.8
    Benchmark  Held to  Conc  Tok/s/GPU: A      B  Change  Tok/s/user: A     B  Change  Verdict    Why
    tuned      base        4         414.8  419.0   +1.0%           95.2  96.2   +1.0%  same       -
    tuned      base        8         789.8  710.8  -10.0%           90.9  81.8  -10.0%  unsure     seen once
    tuned      base       16         1,441  1,297  -10.0%           83.3  75.0  -10.0%  unsure     seen once
    tuned      base       32         2,452  2,697  +10.0%           71.4  78.6  +10.0%  unsure     seen once
    tuned      -          64             -  3,776       -              -  55.6       -  only in B  -
    base       -           2         212.8      -       -           97.6     -       -  only in A  -

    6 points: 3 unsure, 1 same, 1 only in A, 1 only in B.
    To settle what is unsure, run it again, and then repeat this comparison:
    benchsmith submit 'tuned@8k1k:8,16,32' --set $'env.NOTE=it\\'s $HOME' --require-power --rerun-of runs/13-tuned"
  `);

  runOf(runs, 14, tuned, { 8: 0.9, 16: 1, 32: 1.1 }, { rerunOf: ['13-tuned'] });
  const [named, rest, listed, reversed] = await Promise.all([
    compare('runs/12-base', 'runs/13-tuned', '--format', 'json'),
    compare('runs/12-base', 'runs', '--format', 'json'),
    compare('runs/12-base', '--to', 'runs/13-tuned', 'runs/14-tuned', '--format', 'json'),
    compare('runs', 'runs/13-tuned', '--format', 'json'),
  ]);
  expect(named).toMatchObject({ exitCode: 1, stderr: 'note B includes its rerun, runs/14-tuned.' });
  const { points, reruns, settings } = JSON.parse(named.stdout);
  expect(points.map(({ verdict }) => verdict)).toEqual(['same', 'worse', 'same', 'better', 'only in B', 'only in A']);
  expect(points[1]).toMatchObject({ throughput: { change: expect.closeTo(-0.1) }, b: { jobs: ['13', '14'] } });
  expect([reruns, settings]).toEqual([[], [{ setting: 'agg.flags.page-size', b: '64', benchmarks: ['tuned'] }]]);
  for (const other of [rest, listed, reversed]) expect(other.stdout).toBe(named.stdout);
});

test('exits 1 for a lost point or nothing to compare, and 2 where the sides are unclear', async () => {
  const cwd = sandbox();
  runOf(join(cwd, 'a'), 1, base, { 4: 1, 8: 1 });
  runOf(join(cwd, 'lost'), 2, base, { 4: 1, 8: 0 });
  runOf(join(cwd, 'short'), 3, tuned.fixedSeq(1024, 1024), { 4: 1 });
  srtctlRun(join(cwd, 'srt'), only(base.conc(4)), { [pointFile(only(base.conc(4)), 4)]: rawResult(4, { speed: 2 }) });
  const compare = (...args: string[]) => benchsmith(cwd, ['compare', 'a', ...args]);
  const [lost, short, byName, srt, nowhere, unclear] = await Promise.all([
    compare('lost', '--format', 'markdown'),
    compare('short'),
    compare('short', '--by-name'),
    compare('srt', '--out', 'my files'),
    compare('nowhere'),
    compare('lost', 'short'),
  ]);
  expect([lost, short, byName, srt, nowhere, unclear].map(({ exitCode }) => exitCode)).toEqual([1, 1, 0, 0, 1, 2]);
  expect(lost.stdout).toMatch(/\| base +\| +8 \|.*\| failed +\| missing[^]*No setting differs/);
  expect(short.stdout).toMatch(/tuned .* incomparable .* requests have other lengths \(fixedSeq.isl: 8192 -> 1024\)/);
  expect(srt.stdout).toContain("benchsmith submit base@8k1k:4 --via srtctl --out 'my files' --rerun-of srt/7");
  expect(nowhere.stderr).toContain('No run is here');
});

test('reruns on the same servers what `run` measured, with a command for each', async () => {
  const allocation = only(base.conc(4));
  const places = [{ heldBy: '9' }, { server: { url: 'http://127.0.0.1:8000', pages: [] } }];
  const { points } = await collect(
    places.map((place, job) => writeRun(sandbox(), { ...allocation, ...place }, { job })),
  );
  expect(rerunsOf(points, { recipes: 'recipes', out: 'generated' }).map(({ args }) => args.slice(0, 4))).toEqual([
    ['run', 'base@8k1k:4', '--on', '9'],
    ['run', 'base@8k1k:4', '--url', 'http://127.0.0.1:8000'],
  ]);
});

async function pairs(a: Benchmark[], b: Benchmark[], byName?: boolean) {
  const [before, after] = await Promise.all(
    [a, b].map((side) => collect(side.map((benchmark, job) => runOf(sandbox(), job, benchmark, { 4: 1 })))),
  );
  const rows = contrast(before, after, byName).rows.filter(({ verdict }) => verdict !== 'only in A');
  return rows.map(({ point, baseline, verdict }) => `${point.series}: ${baseline?.series ?? verdict}`);
}

test('pairs other layouts only where it is plain which were meant', async () => {
  const wide = served().agg(dep8).fixedSeq(8192, 1024).name('wide');
  expect(await pairs([base], [disagg, wide])).toEqual(['disagg: base', 'wide: base']);
  expect(await pairs([base, wide], [disagg.name('base')])).toEqual(['base: base']);
  expect(await pairs([base, wide], [disagg, tuned])).toEqual(['disagg: only in B', 'tuned: base']);
  expect(await pairs([base], [base, wide])).toEqual(['base: base', 'wide: only in B']);
  expect(await pairs([base], [base, tuned])).toEqual(['base: base', 'tuned: base']);
  expect(await pairs([base], [tuned], true)).toEqual(['tuned: only in B']);
});

test('holds a new name to the nearest settings, and not to the newest run', async () => {
  const far = single.name('far').image('sglang:v0').flags({ slow: true });
  expect(await pairs([base, far], [tuned])).toEqual(['tuned: base']);
});

test('calls a trade-off one', async () => {
  const allocation = only(base.conc(4));
  const files = { [pointFile(allocation, 4)]: rawResult(4, { speed: 1.2, median_tpot_ms: 20 }) };
  const b = [1, 2].map((job) => writeRun(sandbox(), allocation, { job, files }));
  const [table] = contrastTables(contrast(await collect([writeRun(sandbox(), allocation)]), await collect(b)));
  expect(table.rows[0].cells.slice(-2)).toEqual(['worse', 'a trade-off: more tok/s, less tok/s/user']);
});
