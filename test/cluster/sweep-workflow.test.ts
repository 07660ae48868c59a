import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { filesOf } from '../../cli/generate/generate.js';
import { loadPlan } from '../../cli/generate/load-plan.js';
import { writeOutput } from '../../cli/generate/write-output.js';
import { sha256 } from '../../dsl/sha256.js';
import { repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { furnish } from './support/furnish.js';
import { Job, until } from './support/job.js';
import type { ExecOptions } from './support/slurm.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();
const runner = 'login_00';
const recipe = `import { cluster, githubWorkflows, tp8 } from 'benchsmith';
const base = cluster('mi355x').disagg({ prefill: tp8, decode: tp8 }).fixedSeq(64, 8).conc(2);
export const measured = base.name('measured').conc([2, 4]).eval('gsm8k', { afterThroughput: true }).secrets('HF_TOKEN');
export const other = base.name('other');
export const workflows = githubWorkflows({ sweep: true });`;

/** A project as it is after the checkout and install steps, and a stand-in for GitHub that runs its `run:` steps. */
async function workspace() {
  const [folder, temp] = [sandbox({ 'recipes/r.ts': recipe, 'package.json': '{}' }), sandbox()];
  const folders = { recipes: join(folder, 'recipes'), out: join(folder, 'generated') };
  const plan = await loadPlan({ ...folders, types: false });
  await writeOutput(folders.out, filesOf(plan, folders));
  await furnish(slurm, plan.allocations, folder);
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(join(repository, 'cli/bin.js'), join(folder, 'node_modules/.bin/benchsmith'));
  const workflow = parse(readFileSync(join(folder, '.github/workflows/benchsmith-sweep.yml'), 'utf8'));

  function start(name: string, context: Record<string, unknown> = {}, options: ExecOptions = {}) {
    const step = Object.values(workflow.jobs)
      .flatMap((job) => job.steps)
      .find((each) => each.name === name);
    // A step's env holds only `${{ a }}` and `${{ a && 'yes' || '' }}`.
    const expand = (text: string) =>
      text.replace(/\$\{\{ (\S+)( && 'yes' \|\| '')? \}\}/, (_, key, flag) =>
        String((flag ? context[key] && 'yes' : context[key]) ?? ''),
      );
    const env = {
      ...Object.fromEntries(Object.entries({ ...workflow.env, ...step.env }).map(([key, text]) => [key, expand(text)])),
      GITHUB_WORKSPACE: folder,
      GITHUB_OUTPUT: join(temp, 'output'),
      GITHUB_STEP_SUMMARY: join(temp, 'summary'),
      GITHUB_RUN_ATTEMPT: '2',
      RUNNER_NAME: runner,
      RUNNER_TEMP: temp,
    };
    const standIns = ['engine', 'router', 'client', 'harness'] as const;
    return slurm.exec('bash', ['-eo', 'pipefail', '-c', step.run], { cwd: folder, env, standIns, ...options });
  }
  async function pass(...given: Parameters<typeof start>) {
    const { exitCode, stdout, stderr } = await start(...given);
    expect(exitCode, `${given[0]}:\n${stdout}\n${stderr}`).toBe(0);
  }
  const read = (file: string) => (existsSync(join(temp, file)) ? readFileSync(join(temp, file), 'utf8').trim() : '');
  const outputs = () =>
    Object.fromEntries(
      read('output')
        .split('\n')
        .map((line) => line.split(/=(.*)/)),
    );
  const job = () => new Job(slurm, /(\d+)-measured$/.exec(read('run'))![1], join(folder, 'runs'));
  return { folder, temp, start, pass, read, outputs, job };
}

const queued = () => slurm.run('squeue', ['--noheader', '--format=%j']);

function pointFile(run: string, conc: number) {
  const folder = join(run, 'logs/sa-bench_isl_64_osl_8');
  return join(folder, readdirSync(folder).find((name) => name.startsWith(`results_concurrency_${conc}_`)) ?? 'none');
}

function setThroughput(run: string, conc: number, total_token_throughput: number) {
  const [file, status] = [pointFile(run, conc), join(run, 'status.json')];
  const before = readFileSync(file, 'utf8');
  const after = JSON.stringify({ ...JSON.parse(before), total_token_throughput });
  writeFileSync(file, after);
  writeFileSync(status, readFileSync(status, 'utf8').replace(sha256(before), sha256(after)));
}

it('selects, cleans up, runs, gates, names the artifacts, reruns a fall and reports', async () => {
  const { folder, temp, start, pass, read, outputs, job } = await workspace();
  await pass('Select allocations', { 'inputs.allocations': 'other', 'inputs.baseline': 7 });
  expect(JSON.parse(outputs().jobs)).toMatchObject([{ 'timeout-minutes': 1080 }]);
  await pass('Select allocations', { 'inputs.allocations': 'other  mea*', 'inputs.eval-only': true });
  expect(JSON.parse(outputs().jobs)).toMatchObject([
    { name: 'measured', runner: 'mi355x-disagg', nodes: 2, 'timeout-minutes': 540 },
  ]);

  for (const name of [runner, 'login_01']) await slurm.run('sbatch', ['--hold', '--job-name', name, '--wrap', 'true']);
  await pass('Cancel jobs that this runner left behind');
  expect(await queued()).toBe('login_01');
  await slurm.run('scancel', ['--name', 'login_01']);

  await pass('Submit and wait', {
    'matrix.job.name': 'measured',
    'inputs.eval-limit': 3,
    'secrets.HF_TOKEN': 'hf_test_token',
  });
  const { records } = job();
  expect(records.find(({ kind }) => kind === 'engine')!.env.HF_TOKEN).toBe('hf_test_token');
  expect(records.find(({ kind }) => kind === 'harness')!.argv.join(' ')).toContain('--limit 3');

  await pass('Release the nodes');
  await pass('Judge the canary');
  await pass('Stop if the canary failed');
  await pass('Gate on results and scores');
  const { results, evals, logs, folder: run, ...others } = outputs();
  expect(Object.keys(others)).toEqual(['jobs']);
  expect(results).toMatch(/^bmk_dsv4_64_8_fp4_sglang-disagg_prefill-tp8/);
  expect(readdirSync(join(temp, 'collected'))).toContainEqual(
    expect.stringContaining(`agg_${results.slice('bmk_'.length)}_`),
  );
  expect(evals).toMatch(/^eval_dsv4_64_8_fp4_.*_lm-eval__login_00_2$/);
  expect(readdirSync(join(run, 'logs/eval_results'))).toContain('meta_env.json');

  // The baseline is this very run, but far faster at one point. The other point is new.
  const baseline = join(temp, 'baseline', logs);
  expect((await start('Check the baseline before any GPU is taken')).exitCode).toBe(1);
  cpSync(run, baseline, { recursive: true });
  await pass('Check the baseline before any GPU is taken');
  await pass('Run the unsure points again');
  expect(outputs()).not.toHaveProperty(['folders<<END']);
  setThroughput(baseline, 2, 1e9);
  rmSync(pointFile(baseline, 4));
  await pass('Run the unsure points again', { 'secrets.HF_TOKEN': 'hf_test_token' });
  const rerun = /folders<<END\n(.+)\nEND$/.exec(read('output'))![1];
  expect(JSON.parse(readFileSync(join(rerun, 'status.json'), 'utf8')).points).toMatchObject([{ conc: 2 }]);
  expect((await start('Gate on the baseline')).exitCode).toBe(1);
  expect(read('summary')).toContain('1 worse, 1 only in B');
  setThroughput(rerun, 2, 1e9);
  await pass('Gate on the baseline');
  expect(read('summary')).toContain('1 same, 1 only in B');
  rmSync(join(temp, 'summary'));

  // In place of the upload and the download.
  expect(logs).toMatch(/^multinode_server_logs_/);
  cpSync(run, join(temp, 'runs', logs), { recursive: true });
  await pass('Empty the broken workspace', {}, { env: { GITHUB_WORKSPACE: join(folder, 'runs') } });
  expect(readdirSync(join(folder, 'runs'))).toEqual([]);
  await pass('Tabulate');
  await pass('Plot');
  expect(read('summary')).toMatch(/\|.*measured[^]*gsm8k/);
  expect(read('report.html')).toContain('measured');
});

it('releases the nodes of a cancelled run, fails its gate, stops its followers and keeps its logs', async () => {
  const { start, pass, read, outputs, job } = await workspace();
  await pass('Select allocations', { 'inputs.canary': true });
  expect(JSON.parse(outputs().canaries)).toMatchObject([{ name: 'measured' }]);
  expect(JSON.parse(outputs().jobs)).toMatchObject([{ name: 'other', canary: 'measured' }]);
  const waiting = start(
    'Submit and wait',
    { 'matrix.job.name': 'measured' },
    { behaviour: [{ on: 'engine', loadSeconds: 600 }], detached: true },
  );
  await until(() => read('run') || waiting.exitCode !== null);
  if (waiting.exitCode !== null) expect.fail((await waiting).stderr);
  await job().reached({ kind: 'engine' });
  process.kill(-waiting.pid!, 'SIGKILL');
  await waiting;
  expect(await queued()).toBe(runner);

  await pass('Release the nodes');
  expect(await queued()).toBe('');
  expect(await slurm.leftovers()).toEqual([]);
  await pass('Judge the canary');
  expect(await start('Stop if the canary failed')).toMatchObject({
    exitCode: 1,
    stderr: `Not submitted: its canary, ${job().id} measured, failed: The job was cancelled.`,
  });
  expect((await start('Gate on results and scores')).exitCode).toBe(1);
  expect(existsSync(join(outputs().folder, 'status.json'))).toBe(true);
});
