/** What needs no Slurm. test/cluster/ has the rest. */
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { choose } from '../../../cli/jobs/choice/choose.js';
import { contextOf, evalContexts, fitted, requireFlush } from '../../../cli/jobs/holding/fit.js';
import { requireSameLibrary } from '../../../cli/jobs/holding/holder.js';
import { onThisMachine } from '../../../cli/jobs/holding/on-this-machine.js';
import { addRequest, cancelRun, recordRun, sightingOfRun } from '../../../cli/jobs/requests.js';
import { run } from '../../../cli/jobs/holding/run.js';
import { readyToProfile, serve } from '../../../cli/jobs/holding/serve.js';
import { showStatus } from '../../../cli/jobs/status.js';
import { submit } from '../../../cli/jobs/submit.js';
import { duration } from '../../../cli/options.js';
import { tokenizerOf } from '../../../dsl/clients/client.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';
import { labProject } from './lab.js';

beforeEach(() => void vi.spyOn(console, 'error').mockImplementation(() => undefined));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function fit(held: string, wanted: string) {
  const { options } = await labProject(`on().name('held').conc(1)${held}, on().name('wanted').conc(1)${wanted}`);
  const choice = await choose([], options);
  return fitted(choice, choice.allocations.at(-1)!, choice.allocations[0]!, 'job 7')[0]!;
}

test('a time has units, in order', () => {
  expect(['90s', '20m', '2h', '1h30m', '1.5h', '1d'].map(duration)).toEqual([90, 1200, 7200, 5400, 5400, 86_400]);
  for (const bad of ['', '20', '0s', '30m1h', '-1h', '2 h', '2hours', '999d'])
    expect(() => duration(bad)).toThrow('90s');
});

test('wrong usage exits 2 before anything is read', async () => {
  const urls = [
    'localhost:8000',
    'https://localhost',
    'http://a:b@localhost',
    'http://localhost:8/v2',
    'http://localhost:99999',
  ];
  const cases = [['run', 'a'], ['run', 'a', '--on=1', '--url=http://localhost'], ['serve'], ['serve', 'a', '--for=2']];
  const all = [...cases, ...urls.map((url) => ['run', 'a', '--url', url])];
  const results = await Promise.all(all.map((args) => benchsmith(sandbox(), args)));
  expect(results.map(({ exitCode }) => exitCode)).toEqual(all.map(() => 2));
});

test("a workload takes wider servers, those with the model's own context too", async () => {
  expect(contextOf(await fit('.context(4096)', ''))).toBe(4096);
  expect(contextOf(await fit(`.flags({ 'context-length': undefined })`, ''))).toBe(Infinity);
  await expect(fit('.context(200)', '')).rejects.toThrow(
    /context-length: 200 is held, and it asks for 366.*context\(366\)/s,
  );
});

test('every difference is listed, and a context that would do is not among them', async () => {
  const refusal = fit('.context(4096).env({ A: 1 })', `.flags({ 'page-size': 64 })`);
  await expect(refusal).rejects.toThrow(/job 7\.\n {2}agg\.flags\.page-size: .*\n {2}agg\.env\.A: .*\nStart/);
});

test("an eval takes the servers' context, unless it chose one", async () => {
  expect(evalContexts(await fit('.context(4096)', `.eval('gsm8k')`))).toEqual([4096]);
  expect(evalContexts(await fit('.context(20000)', `.eval('gsm8k')`))).toEqual([9472]);
  await expect(fit('.context(4096)', `.eval('gsm8k', { context: 8192 })`)).rejects.toThrow('it asks for 8192');
});

test('servers that keep their cache are refused for a later measurement, unless that is waived', async () => {
  const cached = `on().engine('vllm').flags({ 'enable-prefix-caching': true }).conc(1)`;
  const { allocations } = await labProject(
    `${cached}.name('a').eval('gsm8k'), ${cached}.name('b').waive('no-cache-flush', 'known'),
     ${cached}.name('c').env({ VLLM_SERVER_DEV_MODE: 1 })`,
  );
  const [refused, ...others] = allocations;
  expect(() => requireFlush(refused)).toThrow('Set VLLM_SERVER_DEV_MODE=1');
  expect(others.map(requireFlush)).toHaveLength(3);
});

test('serve takes one deployment, and only sbatch can hold one', async () => {
  vi.stubEnv('PATH', '/nowhere');
  const { options } = await labProject(
    `...[1, 2].map((A) => on({ containers: 'pyxis' }).image('a:1').name('a' + A).env({ A }).conc(1))`,
  );
  await expect(serve(['a*'], { ...options, for: 60, idle: 60 })).rejects.toThrow('Name one of a1, a2.');
  await expect(submit(['a1'], { ...options, via: 'srtctl', holdOnFailure: 60 })).rejects.toThrow(/hold.*--via sbatch/);
});

test('servers are started to trace the steps of a benchmark that could profile them', async () => {
  const base = `on().engine('vllm').conc(1)`;
  const { options } = await labProject(
    `${base}.name('a').context(4096), ${base}.name('b').env({ A: 1 }), ${base}.name('traced').profile({ steps: 7 })`,
  );
  const stepsOf = async (name: string) => {
    const choice = await choose([name], options);
    return readyToProfile(choice.allocations[0], choice).deployment.profiledSteps;
  };
  expect([await stepsOf('a'), await stepsOf('b')]).toEqual([7, undefined]);
});

test('a job with another library is refused', () => {
  const status = {
    version: 1,
    jobId: '7',
    name: 'a',
    state: 'running',
    startedAt: 0,
    nodes: [],
    phases: [],
    points: [],
  };
  const folder = sandbox({ 'status.json': JSON.stringify({ ...status, files: { 'runtime/job/job.sh': '0' } }) });
  expect(() => requireSameLibrary({ id: '7', name: 'a', since: 0, folder })).toThrow('Another version');
});

test('status says how held servers ended, though a run on them has their name', async () => {
  vi.stubEnv('PATH', '/nowhere');
  const common = { version: 1, name: 'a', nodes: [], phases: [], points: [], files: {}, state: 'passed' };
  const hold = { endpoint: 'http://node:8000', until: 9, idleSeconds: 5, released: 'The servers lay idle.' };
  const folder = sandbox({
    'runs/7-a/status.json': JSON.stringify({ ...common, jobId: '7', startedAt: 1, hold }),
    'runs/7.1-a/status.json': JSON.stringify({ ...common, jobId: '7.1', startedAt: 2 }),
  });
  const printed = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  await showStatus([], { out: join(folder, 'generated') });
  expect(printed.mock.lastCall![0]).toMatch(/ 7 .* lay idle\.\n7\.1 /);
});

test('a run waits only while its job can still take it', () => {
  const runs = sandbox();
  const [snapshot, requests] = [join(runs, '.submitted/a.0'), join(runs, '7-a/requests')];
  for (const folder of [snapshot, requests]) mkdirSync(folder, { recursive: true });
  const request = addRequest(requests, 'script');
  const job = recordRun(snapshot, request, { jobId: '7.1', name: 'a', jobName: 'a', overrides: {} });
  const stateIf = (state: string, name = 'a') => sightingOfRun(job, new Map([['7', { id: '7', state, name }]])).state;
  expect([stateIf('RUNNING'), sightingOfRun(job).state]).toEqual(['pending', 'pending']);
  expect([stateIf('NODE_FAIL'), stateIf('RUNNING', 'another')]).toEqual(['failed', 'failed']);
  writeFileSync(`${request}.done`, '');
  expect(stateIf('RUNNING')).toBe('failed');
  cancelRun(job);
  expect(stateIf('RUNNING')).toBe('cancelled');
  expect(addRequest(requests, 'script')).toBe(join(requests, '2'));
});

test('what only the cluster has is replaced or named', async () => {
  const { folder, allocations } = await labProject(
    `on({ containers: 'pyxis', paths: { hubCache: '/absent/hub', datasets: { gsm8k: '/absent/gsm8k' } } })
       .image('a:1').name('a').conc(1).eval('gsm8k'),
     on().name('b').power({ required: true }).conc(1)`,
  );
  const [load, evaluation, powered] = allocations;
  const here = onThisMachine(load, folder, false);
  expect([tokenizerOf(here), here.client.env, here.stages]).toEqual([
    'lab/model',
    {},
    [{ ...load.stages[0], client: 'aiperf' }],
  ]);
  vi.mocked(console.error).mockClear();
  onThisMachine({ ...load, stages: [load.stages[0], load.stages[0]] }, folder, false);
  expect(console.error).toHaveBeenCalledOnce();
  expect(() => onThisMachine(load, folder, true)).toThrow("use client: 'aiperf'");
  expect(() => onThisMachine(evaluation, folder, false)).toThrow('/absent/gsm8k, which is not on this machine');
  expect(() => onThisMachine(powered, folder, false)).toThrow('requires power');
});

test('--url says how to get its client, and what is wrong with a server', async () => {
  const { folder, options } = await labProject(`on().name('a').conc(1)`, { 'bin/python3': '', 'bin/aiperf': '' });
  const server = createServer((_, response) => response.writeHead(401, { connection: 'close' }).end());
  await new Promise<void>((ready) => server.listen(0, '127.0.0.1', ready));
  onTestFinished(() => void server.close());
  const attempt = () => run(['a'], { ...options, url });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  vi.stubEnv('PATH', join(folder, 'bin'));
  chmodSync(join(folder, 'bin/python3'), 0o755);
  await expect(attempt()).rejects.toThrow("pip install 'aiperf==0.13.0'");
  chmodSync(join(folder, 'bin/aiperf'), 0o755);
  await expect(attempt()).rejects.toThrow('/v1/models answers with status 401');
  await new Promise((closed) => server.close(closed));
  await expect(attempt()).rejects.toThrow(`Nothing answers at ${url} (ECONNREFUSED)`);
});
