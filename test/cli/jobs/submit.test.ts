/** What needs no Slurm. test/cluster/ has the rest. */
import { appendFileSync, chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { showLogs } from '../../../cli/jobs/logs.js';
import { showStatus } from '../../../cli/jobs/status.js';
import { submit } from '../../../cli/jobs/submit.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';
import { labProject } from './lab.js';

const printed = { log: '', error: '' };
beforeEach(() => {
  vi.stubEnv('PATH', '/nowhere');
  for (const stream of ['log', 'error'] as const) {
    printed[stream] = '';
    vi.spyOn(console, stream).mockImplementation((text) => (printed[stream] += `${text}\n`));
  }
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const via = 'sbatch';

test('--dry-run shows nodes and the GPU-hour ceiling, and writes nothing', async () => {
  const { folder, options } = await labProject(`on().name('a').agg(tp8.workers(2)).conc([1, 2]).eval('gsm8k')`);
  await submit([], { ...options, via, dryRun: true });
  expect(printed.log).toMatchInlineSnapshot(`
    "Allocation  Cluster  Nodes  GPUs  Stages               Limit     GPU-hours
    a           lab          2    16  100x10 at 1 2        08:00:00        128
    a-gsm8k     lab          2    16  gsm8k at 2 (>= 0.9)  08:00:00        128
    2 jobs on 4 nodes in all: at most 256 GPU-hours.
    "
  `);
  expect(existsSync(join(folder, 'runs'))).toBe(false);
});

test.each([
  ['recipes/lab.ts', "export const more = on().name('b').conc(1);", /b\.sbatch is missing/],
  ['generated/lab/a.sbatch', 'echo', /a\.sbatch was edited by hand/],
  ['generated/runtime/job/job.sh', 'echo', /job\.sh was edited by hand/],
])('an edit of %s is refused as stale', async (file, text, message) => {
  const { folder, options } = await labProject(`on().name('a').conc(1)`);
  appendFileSync(join(folder, file), text);
  await expect(submit(['a'], { ...options, via })).rejects.toThrow(message);
});

test('a recipe that does not load is named as the cause, and stops no benchmark that was generated without it', async () => {
  const { folder, options } = await labProject(`on().name('a').conc(1)`);
  const tried = (name: string) => submit([name], { ...options, via, dryRun: true });
  const unsound = { code: 'unsound-recipes', message: expect.stringContaining('`benchsmith check`') };
  writeFileSync(join(folder, 'recipes/new.ts'), 'throw new Error();');
  expect(await tried('a')).toBe(true);
  await expect(tried('new')).rejects.toMatchObject(unsound);
  appendFileSync(join(folder, 'recipes/lab.ts'), 'on().fixedSeg(1, 1);');
  await expect(tried('a')).rejects.toMatchObject(unsound);
});

/** Slurm's clients, which only say this and fail. */
function failingSlurm(words: string) {
  const script = `#!/bin/sh\necho "\${0##*/}: ${words}" >&2\nexit 1\n`;
  const folder = sandbox({ sbatch: script, squeue: script });
  for (const name of readdirSync(folder)) chmodSync(join(folder, name), 0o755);
  vi.stubEnv('PATH', folder);
}

test('where Slurm is not configured, no job may have been taken, and status has nothing to warn of', async () => {
  const { folder, options } = await labProject(`on().name('a').conc(1)`);
  failingSlurm('fatal: Could not establish a configuration source');
  await expect(submit(['a'], { ...options, via })).rejects.toThrow(/^Slurm cannot be reached from here.*run --url/s);
  expect(readdirSync(join(folder, 'runs/.submitted'))).toEqual([]);
  printed.error = '';
  await showStatus([], options);
  expect(printed.error).toMatch(/^This project has no jobs yet.*\n$/);
  // A controller that is only slow may hold a job of plain sbatch.
  failingSlurm('error: Socket timed out');
  await showStatus([], options);
  expect(printed.error).toContain('Socket timed out');
});

test('a choice that cannot be submitted is refused with its remedy, leaving no snapshot', async () => {
  const { folder, options } = await labProject(
    `on().name('a').conc(1), on({ name: 'other' }).name('b').setupScript('./gone.sh').conc(1)`,
  );
  await expect(submit([], { ...options, via })).rejects.toThrow(
    'for lab, other, but jobs go to the cluster that you are on',
  );
  await expect(submit(['a'], { ...options, via: 'srtctl' })).rejects.toThrow(
    /a cannot go through srtctl.*Use --via sbatch/,
  );
  await expect(submit(['a'], { ...options, via: 'srtctl', dryRun: true })).rejects.toThrow('cannot go through');
  await expect(submit(['a'], { ...options, via, evalOnly: true })).rejects.toThrow('no eval among');
  await expect(submit(['a'], { ...options, via })).rejects.toThrow(/sbatch is not on the PATH.*run --url/s);
  await expect(submit(['b'], { ...options, via })).rejects.toThrow('gone.sh');
  expect(readdirSync(join(folder, 'runs/.submitted'))).toEqual([]);
});

test('with no Slurm, status shows what jobs wrote, and a damaged file hides no other job', async () => {
  const status = {
    version: 1,
    jobId: '7',
    name: 'a',
    state: 'passed',
    startedAt: 0,
    endedAt: 3723,
    nodes: [],
    phases: [],
    files: {},
  };
  const points = [{ stage: 'fixedSeq', conc: 1, status: 'passed' }];
  const folder = sandbox({
    'runs/7-a/status.json': `\uFEFF${JSON.stringify({ ...status, points }, null, 1).replaceAll('\n', '\r\n')}`,
    'runs/7-a/logs/decode_w0.out': '',
    'runs/7-a/logs/decode_w1.out': '',
    'runs/8-b/status.json': '{"version"',
    'runs/notes.txt': '',
    'generated/plan.json': '<<<<<<< HEAD',
  });
  const options = { out: join(folder, 'generated') };
  await showStatus([], options);
  expect(printed.log).toMatch(/\n +7 +a +passed +1\/1 +1:02:03\n$/);
  expect(printed.error).toMatch(/8-b\/status.json is ignored.*squeue is not on the PATH/s);
  await expect(showStatus(['9'], options)).rejects.toThrow('matches "9"');
  await expect(showLogs('7', 'decode', options)).rejects.toThrow('could mean decode_w0, decode_w1');
  await expect(showLogs('runs/7-a/', 'prefill', options)).rejects.toThrow('It has logs of decode_w0, decode_w1');
});

test('a limit that is no whole number is wrong usage', async () => {
  expect(await benchsmith(sandbox(), ['submit', '--max-jobs', '1.5'])).toMatchObject({ exitCode: 2, stdout: '' });
});
