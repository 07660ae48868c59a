import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { formatRecords, formatTables } from '../../cli/results/formats.js';
import { labelEnv } from '../../dsl/inferencex/env.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { collect } from '../../results/collect.js';
import { recordsOf } from '../../results/tables/records.js';
import { tablesOf } from '../../results/tables/tables.js';
import { lmEvalResult, rawResult } from '../results/support/files.js';
import { failedJob, only, pointFile, type RunOptions, single, write, writeRun } from '../results/support/runs.js';
import { benchsmith, sandbox } from '../support/sandbox.js';

const sweep = only(single.conc([4, 8]));

test('collect prints and writes what is sound, and exits 1 for what is not', async () => {
  const cwd = sandbox();
  const run = writeRun(join(cwd, 'runs'), sweep, { files: { [pointFile(sweep, 8)]: '{"model_id' } });
  const { exitCode, stdout, stderr } = await benchsmith(cwd, ['collect', 'runs']);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^single +TP8 +8 +4 +40 of 40 +414\.8 .* passed$/m);
  expect(stderr).toMatch(/runs\/1-single\/logs\/.*_8_gpus_8_ctx_8_gen_0\.json: Truncated, or not JSON/);
  expect(readdirSync(join(run, 'collected'))).toEqual([expect.stringMatching(/^agg_dsr1_8k1k_.*_conc4_mi355x-amds/)]);

  writeRun(join(cwd, 'runs'), only(single.conc([8])), { job: 2 });
  const resumed = await benchsmith(cwd, [
    'collect',
    'runs',
    '--format',
    'json',
    '--out',
    'out',
    '--runner-name',
    'ci_07',
  ]);
  expect([resumed.exitCode, JSON.parse(resumed.stdout)]).toMatchObject([0, [{ conc: 4 }, { conc: 8, job_id: '2' }]]);
  expect(readdirSync(join(cwd, 'out')).map((name) => /conc\d_ci_07/.exec(name)?.[0])).toEqual([
    'conc4_ci_07',
    'conc8_ci_07',
  ]);
});

test('report fails beyond its regression limit, or with nothing to compare, and writes the page all the same', async () => {
  const cwd = sandbox();
  writeRun(join(cwd, 'new'), sweep, { speed: 0.9 });
  writeRun(join(cwd, 'old'), sweep);
  writeRun(join(cwd, 'unlike'), only(single.fixedSeq(1024, 1024).conc([4])));
  const report = (...args: string[]) => benchsmith(cwd, ['report', 'new', ...args]);
  const [beyond, within, unlike, misuse] = await Promise.all([
    report('--baseline', 'old', '--max-regression', '5', '--svg', 'charts', '--format', 'markdown'),
    report('--baseline', 'old', '--max-regression', '10%', '--out', 'within.html'),
    report('--baseline', 'unlike', '--max-regression', '5', '--out', 'unlike.html'),
    report('--max-regression', '5'),
  ]);
  expect([beyond, within, unlike, misuse].map(({ exitCode }) => exitCode)).toEqual([1, 0, 1, 2]);
  expect(beyond.stdout).toMatch(/\| +-10\.0% \|.*\| regressed \|/);
  expect(unlike.stderr).toContain('nothing to compare with any point');
  expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toContain('Regressed from the baseline');
  write(cwd, { 'damaged/9-b/plan.json': '{"version": 1, "alloc', 'damaged/9-b/status.json': '{}' });
  expect(
    (await report('damaged', '--baseline', 'old', '--max-regression', '10', '--out', 'damaged.html')).exitCode,
  ).toBe(1);
  expect([existsSync(join(cwd, 'unlike.html')), readdirSync(join(cwd, 'charts')).length]).toEqual([true, 1]);
});

test('a crash after a pass is named by collect, the gate and the page', async () => {
  const cwd = sandbox();
  const files = { [pointFile(sweep, 4)]: undefined, [pointFile(sweep, 8)]: undefined };
  for (const folder of ['runs', 'old']) {
    writeRun(join(cwd, folder), sweep);
    writeRun(join(cwd, folder), sweep, { job: 2, files, status: failedJob('agg_w0 exited with code 7') });
  }
  const [collected, kept, gate] = await Promise.all([
    benchsmith(cwd, ['collect', 'runs']),
    benchsmith(cwd, ['collect', 'runs', '--keep-passes']),
    benchsmith(cwd, ['report', 'runs', '--baseline', 'old', '--max-regression', '3']),
  ]);
  expect([collected, kept, gate].map(({ exitCode }) => exitCode)).toEqual([1, 0, 1]);
  for (const { stderr } of [collected, kept, gate]) expect(stderr).toContain('in job 2: agg_w0 exited with code 7.');
  expect(gate.stderr).toContain('2 points failed');
  expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toMatch(/2-single[^]*agg_w0 exited with code 7/);
});

const scored = only(single.conc([8]).eval('gsm8k'), 1);
const wider = only(single.conc([4, 8, 16]));
const named = (name: string) => only(single.name(name).conc([4, 8]));

test.each<[string, number, string, ...[Allocation, RunOptions?][]]>([
  ['nothing amiss', 0, '', [sweep], [scored], [named('twin')]],
  ['a renamed benchmark', 0, '', [sweep], [scored], [named('renamed')]],
  ['an absent benchmark', 1, 'The baseline has twin, which no current run has.', [sweep], [scored]],
  [
    'a failed eval',
    1,
    'under the threshold',
    [sweep],
    [named('twin')],
    [scored, { files: { 'logs/eval_results/results_1.json': lmEvalResult(0.1) } }],
  ],
  [
    'a failed point that the baseline lacks',
    1,
    '150 of 160 requests failed',
    [named('twin')],
    [wider, { files: { [pointFile(wider, 16)]: rawResult(16, { completed: 10 }) } }],
  ],
])('the regression gate, with %s', async (_, code, said, ...runs) => {
  const cwd = sandbox();
  for (const allocation of [sweep, scored, named('twin')]) writeRun(join(cwd, 'old'), allocation);
  for (const [allocation, options] of runs) writeRun(join(cwd, 'new'), allocation, options);
  const { exitCode, stderr } = await benchsmith(cwd, ['report', 'new', '--baseline', 'old', '--max-regression', '3']);
  expect([exitCode, stderr]).toEqual([code, expect.stringContaining(said)]);
  const page = readFileSync(join(cwd, 'report.html'), 'utf8');
  expect([page.includes('Has failures'), page.includes(said)]).toEqual([code === 1, true]);
});

test('aggregate and validate-scores put data on stdout and their verdict in the exit status', async () => {
  const cwd = write(sandbox(), {
    'raw.json': rawResult(4, { completed: 30 }),
    'evals/meta_env.json': { conc: 8, infmax_model_prefix: 'dsr1' },
    'evals/results.json': lmEvalResult(0.9, 0.95),
  });
  const [aggregate, scores] = await Promise.all([
    benchsmith(cwd, ['aggregate', 'raw.json'], labelEnv(sweep)),
    benchsmith(cwd, ['validate-scores', 'evals', '--expected-concs', '8']),
  ]);
  expect([aggregate.exitCode, JSON.parse(aggregate.stdout).tp]).toEqual([1, 8]);
  expect(aggregate.stderr).toBe('raw.json error [failed-point] 10 of 40 requests failed, and the limit is 5%.');
  expect(scores).toMatchObject({
    exitCode: 1,
    stdout: 'PASS at concurrency 8: gsm8k exact_match,flexible-extract is 95.00%, at least 91.00%.',
    stderr: 'FAIL at concurrency 8: gsm8k exact_match,strict-match is 90.00%, under the threshold of 91.00%.',
  });
});

test("users' text stays text in Markdown and CSV", async () => {
  const allocation = only(single.image('=1+1').conc([4]));
  const cause = '@team a|b\n<i>*c*</i> [d](e) \u001b[31m"f", #1';
  const files = { [pointFile(allocation, 4)]: undefined };
  const collection = await collect([writeRun(sandbox(), allocation, { files, status: failedJob(cause) })]);
  expect(formatTables(tablesOf(collection), 'markdown')).toContain(
    String.raw`| @&#8203;team a\|b \<i\>\*c\*\</i\> \[d\](e)  \[31m"f", #&#8203;1. |`,
  );
  const [record] = parse(formatRecords(recordsOf(collection), 'csv'), { columns: true });
  expect(record).toMatchObject({ image: "'=1+1", cause: `'${cause}.`, tput_per_gpu: '' });
});

test('report keeps a private page private', async () => {
  const cwd = sandbox({ 'report.html': 'old' });
  chmodSync(join(cwd, 'report.html'), 0o600);
  writeRun(join(cwd, 'runs'), sweep);
  await benchsmith(cwd, ['report', 'runs']);
  expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toContain('<html');
  expect(statSync(join(cwd, 'report.html')).mode & 0o777).toBe(0o600);
});
