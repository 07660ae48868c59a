import { join } from 'node:path';
import { readFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { choose } from '../../../cli/jobs/choice/choose.js';
import { emptySnapshot, fill } from '../../../cli/jobs/snapshot.js';
import { submit } from '../../../cli/jobs/submit.js';
import { settingsOf } from '../../../dsl/identity.js';
import { readOneOff } from '../../../dsl/one-off/setting.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';
import { labProject } from './lab.js';

const printed = { log: '', error: '' };
beforeEach(() => {
  for (const stream of ['log', 'error'] as const) {
    printed[stream] = '';
    vi.spyOn(console, stream).mockImplementation((text) => (printed[stream] += `${text}\n`));
  }
});
afterEach(() => vi.restoreAllMocks());

/** Chooses from a project of these benchmarks. Patterns and settings are each one list, with spaces between. */
async function projectOf(benchmarks: string, files?: Record<string, string>) {
  const { options } = await labProject(benchmarks, files);
  return async (patterns: string, set: string, more = {}) =>
    (await choose(patterns.split(' '), { ...options, set: set.split(' '), ...more })).allocations;
}

const agg = `on().name('a').conc([4, 8])`;
const disagg = `${agg}.disagg({ prefill: tp8, decode: tp8 })`;
const vllm = `${agg}.engine('vllm')`;
const search = `${agg}.search({ conc: [1, 64], meet: { ttftMs: { p99: 2000 } } })`;
const shared = (first = '', second = '') =>
  `shareServers('both', [on().conc(4)${first}, on().fixedSeq(200, 10).conc(8)${second}])`;
const following = `.flags({ 'max-running-requests': ({ conc }) => conc })`;

test.each([
  [agg + following, 'conc=64', '.conc(64)'],
  [agg, 'isl=2000 fixedSeq.osl=20 fixedSeq.rangeRatio=.5', '.fixedSeq(2000, 20, { rangeRatio: 0.5 })'],
  [agg, 'context=4096 workers=2', '.context(4096).agg(tp8.workers(2))'],
  [
    agg,
    'frontend.flags.policy=random workers=2',
    `.agg(tp8.workers(2)).frontend('sglang-router', { flags: { policy: 'random' } })`,
  ],
  [
    `${agg}.frontend('sglang-router', { flags: { policy: 'random' } })`,
    'frontend.env.A=1.10',
    `.frontend('sglang-router', { env: { A: '1.10' } })`,
  ],
  [disagg, 'decode.workers=2 prefill.layout.ep=8', '.disagg({ prefill: tp8.ep(8), decode: tp8.workers(2) })'],
  [
    disagg,
    'decode.flags.mem-fraction-static=0.80 env.A=a=b',
    `.flags('decode', { 'mem-fraction-static': 0.8 }).env({ A: 'a=b' })`,
  ],
  [`${agg}.flags({ 'page-size': 64 })`, 'flags.page-size=undefined', `.flags({ 'page-size': undefined })`],
  [`${agg}.jobEnv({ A: 1 })`, 'env.A=2', '.jobEnv({ A: 2 }).env({ A: 2 })'],
  [vllm, 'flags.compilation-config.mode=3', `.flags({ 'compilation-config.mode': 3 })`],
  [
    `${vllm}.flags({ 'compilation-config': { mode: 3 } })`,
    'flags.compilation-config.cudagraph_mode=NONE',
    `.flags({ 'compilation-config': { mode: 3, cudagraph_mode: 'NONE' } })`,
  ],
  [`${agg}.engine('trtllm')`, 'agg.flags.moe_config.backend=CUTLASS', `.flags({ moe_config: { backend: 'CUTLASS' } })`],
  [agg, 'speculation.steps=2 speculation.method=mtp', `.speculate({ method: 'mtp', steps: 2 })`],
  [
    `${agg}.speculate(() => ({ method: 'mtp', steps: 2 }))`,
    'speculation.steps=3',
    `.speculate({ method: 'mtp', steps: 3 })`,
  ],
  [`${agg}.speculate({ method: 'mtp', steps: 2 })`, 'speculation=undefined', '.speculate(null)'],
  [
    `${agg}.service('s', { command: ['x'], args: ['y'] })`,
    'services.s.port=9',
    `.service('s', { args: ['y'], port: 9 })`,
  ],
  [`${agg}.agentic()`, 'agentic.durationSeconds=900 agentic.conc=2', '.agentic({ durationSeconds: 900 }).conc(2)'],
  [`${agg}.eval('gsm8k')`, 'eval.gsm8k.conc=2', `.eval('gsm8k', { conc: 2 })`],
  [
    agg,
    'slurm.timeLimit=30 slurm.directives.requeue=true secrets=HF_TOKEN',
    `.slurm({ timeLimit: '30', directives: { requeue: true } }).secrets('HF_TOKEN')`,
  ],
  [
    `cluster('mi355x').disagg({ prefill: tp8, decode: tp8 }).fixedSeq(100, 10).conc(1)`,
    'frontend.flags.policy=round_robin',
    `.frontend('sglang-router', { flags: { policy: 'round_robin' } })`,
  ],
  [agg, 'repeat=3', '.repeat(3)'],
  [search, 'conc=16 repeat=2', '.conc(16).repeat(2)'],
  [
    search,
    'search.conc=8,128 search.meet={"e2eMs":{"p50":9}}',
    '.search({ conc: [8, 128], meet: { e2eMs: { p50: 9 } } })',
  ],
  [
    search,
    'search.meet.ttftMs.p99=500 search.meet.e2eMs.p99.9=9',
    `.search({ conc: [1, 64], meet: { ttftMs: { p99: 500 }, e2eMs: { 'p99.9': 9 } } })`,
  ],
  [agg, 'profile.steps=3 profile.conc=4', '.profile({ conc: 4, steps: 3 })'],
  [
    shared(),
    'conc=2 repeat=2 flags.page-size=64 workers=2',
    `.conc(2).repeat(2).flags({ 'page-size': 64 }).agg(tp8.workers(2))`,
  ],
])('%s with %s is what the recipe gives with %s', async (base, set, calls) => {
  const { allocations } = await labProject(base + calls);
  expect(await (await projectOf(base))('*', set)).toEqual(allocations);
  expect(printed.error).not.toMatch(/no-change|unused-call/);
});

test.each([
  ['conc=64', [64]],
  ['conc=4,8', [4, 8]],
  ['conc=[4, 8]', [4, 8]],
  ['env.A=007', '007'],
  ['client.env.A=', ''],
  ['env.A={"a": 1}', '{"a": 1}'],
  ['image=1.10', '1.10'],
  ['slurm.timeLimit=08:00:00', '08:00:00'],
  ['speculation.roles=decode', ['decode']],
  ['decode.nodes=2', 2],
  ['flags.a=false', false],
  ['flags.a=[1,2]', [1, 2]],
  ['flags.a={"b":null}', { b: null }],
  ['flags.a="1.10"', '1.10'],
  ['flags.a=007', '007'],
  ['flags.revision=1234e567', '1234e567'],
])('%s is read as %j', (text, value) => expect(readOneOff(text).value).toEqual(value));

test.each([
  ['decod.flags.a=1', 'Did you mean decode.flags.a?'],
  ['slurm.timelimit=30', 'Did you mean slurm.timeLimit?'],
  ['decode.page-size=1', 'Did you mean decode.flags.page-size?'],
  ['NCCL_DEBUG=INFO', 'Did you mean env.NCCL_DEBUG?'],
  ['constructor.prototype.a=1', 'A path starts with one of conc, '],
  ['flags.__proto__.a=1', 'There is no setting'],
  ['image.tag=1', 'image has no parts'],
  ['frontend=dynamo', 'as in frontend.kind'],
  ['conc=4,4', 'lists 4 twice'],
  ['conc=undefined', 'conc: '],
  ['isl=1.5', 'must be a whole number'],
  ['flags.a=', 'undefined to remove it'],
  ['env.HF_TOKEN=hf_abcdef', /^(?!.*hf_abcdef).*--set secrets=HF_TOKEN/],
  ['client.env={"HF_TOKEN":"hf_abcdef"}', '--set secrets=HF_TOKEN'],
])('%s is refused', (text, message) => expect(() => readOneOff(text)).toThrow(message));

test('keys of prototypes are plain data', async () => {
  const pick = await projectOf(`${agg}.engine('trtllm')`);
  const [allocation] = await pick('a', 'flags.constructor.prototype.a=1 flags.b={"__proto__":{"a":1}}');
  expect(settingsOf(allocation!).get('agg.flags.constructor.prototype.a')).toBe(1);
  expect({}).not.toHaveProperty('a');
});

test('only what was chosen is submitted, however the setting splits or merges the benchmark', async () => {
  const pick = await projectOf(
    `${agg}${following}.eval('gsm8k'), on().name('b').conc([4, 8])${following}.eval('gsm8k', { afterThroughput: true })`,
  );
  const jobs = async (...given: Parameters<typeof pick>) =>
    (await pick(...given)).map(({ name, stages }) =>
      [name, ...stages.map(({ kind, conc }) => `${kind} ${conc}`)].join(' '),
    );
  expect(await jobs('a-c8', 'conc=64')).toEqual(['a fixedSeq 64']);
  expect(await jobs('a-c4 a-c8', 'conc=8,16')).toEqual(['a-c8 fixedSeq 8', 'a-c16 fixedSeq 16']);
  expect(await jobs('a-c4', 'flags.page-size=64')).toEqual(['a-c4 fixedSeq 4']);
  expect(await jobs('a-c4', 'flags.max-running-requests=64')).toEqual(['a fixedSeq 4']);
  expect(await jobs('a-gsm8k', 'conc=64')).toEqual(['a-gsm8k eval 64']);
  expect(await jobs('a', 'conc=64')).toEqual(['a fixedSeq 64', 'a-gsm8k eval 64']);
  expect(await jobs('b-c4', 'conc=64')).toEqual(['b fixedSeq 64']);
  expect(await jobs('b-c8', 'conc=64')).toEqual(['b fixedSeq 64 eval 64']);
  expect(await jobs('b', 'conc=2,64', { evalOnly: true })).toEqual(['b-c64 eval 64']);
});

test('a round that has a job of its own can be chosen, until the rounds are set', async () => {
  const pick = await projectOf(
    `on().name('a').engine('trtllm').flags({ kv_cache_config: { enable_block_reuse: true } }).conc(4).repeat(2)`,
  );
  const names = async (...given: Parameters<typeof pick>) => (await pick(...given)).map(({ name }) => name);
  expect(await names('a-repeat-2', 'conc=8')).toEqual(['a-repeat-2']);
  expect(await names('a', 'repeat=3')).toEqual(['a', 'a-repeat-2', 'a-repeat-3']);
});

test('on shared servers, a setting reaches the workloads that have its subject', async () => {
  const pick = await projectOf(shared(`.eval('gsm8k', { limit: 5 })`, `.eval('gsm8k', { limit: 9 })`));
  expect(await pick('both-gsm8k-c4', 'eval.gsm8k.limit=7')).toMatchObject([{ stages: [{ limit: 7 }] }]);
  await expect(pick('both', 'search.conc=1,8')).rejects.toThrow('both has no search.');
  const tiers = await projectOf(
    shared('', '.search({ conc: [1, 8], meet: [{ failedPercent: 0 }, { failedPercent: 1 }] })'),
  );
  await expect(tiers('both', 'search.meet.failedPercent=2')).rejects.toThrow('several tiers');
  const mixed = await projectOf(shared('', '.search({ conc: [1, 8], meet: { failedPercent: 0 } })'));
  expect(await mixed('both', 'search.conc=2,16')).toMatchObject([
    { stages: [{ conc: [4] }, { conc: [16], search: { from: 2 } }] },
  ]);
});

test("a benchmark keeps its default name and its axes, so it never takes a sibling's", async () => {
  const pick = await projectOf(
    `...[100, 200].flatMap((isl) => on().fixedSeq(isl, 10).conc(1).vary({ size: [16] }, (b, { size }) => b.flags({ 'page-size': size })))`,
  );
  const [allocation] = await pick('*-100x10-*', 'isl=200');
  expect(allocation).toMatchObject({ axes: { size: 16 }, stages: [{ isl: 200 }] });
  expect(allocation!.benchmark).toMatch(/-100x10-size-?16$/);
});

test("errors refuse the choice and name the setting, the project's own among them", async () => {
  const pick = await projectOf(`${agg}.flags({ 'json-model-override-args': '{}' }).jobEnv({ A: 1 })`, {
    'recipes/rules.ts': `import { defineCheck } from 'benchsmith';
      export const qos = defineCheck({
        code: 'team.qos',
        severity: 'error',
        allocation: ({ slurm }) => (slurm.directives.qos ? { message: 'Ask first.', at: 'slurm' } : undefined),
      });`,
  });
  await expect(pick('a', 'context=50 conc=1')).rejects.toThrow('\n--set context=50: error [context-too-short]');
  await expect(pick('a', 'slurm.directives.qos=high')).rejects.toThrow('qos=high: error [team.qos] Ask first.');
  await expect(pick('a', 'speculation.steps=2')).rejects.toThrow(/steps=2: error \[invalid-value\] speculation.method/);
  await expect(pick('a', 'decode.image=x')).rejects.toMatchObject({
    message: expect.stringContaining('a has no decode role, only agg'),
    place: { file: '--set decode.image=x:' },
  });
  await expect(pick('a', 'agentic.fast=true')).rejects.toThrow('a has no agentic workload, only fixedSeq');
  await expect(pick('a', 'eval.gsm8k.limit=1')).rejects.toThrow('a has no gsm8k eval.');
  await expect(pick('a', 'agg.env.A=2')).rejects.toThrow('Set env.A instead');
  await expect(pick('a', 'flags.json-model-override-args.a=1')).rejects.toThrow('Set all of it');
});

test('only new warnings are printed, and a setting that changes nothing is one', async () => {
  const pick = await projectOf(`${agg}.env({ OLD: '$HOME' }).flags({ 'context-length': 4096 })`);
  await pick('a', 'env.NEW=$HOME conc=4,8 context=8192');
  expect(printed.error.match(/^.*warning \[.*?\]/gm)).toEqual([
    '--set env.NEW=$HOME: warning [unexpanded-variable]',
    '--set conc=4,8: warning [no-change]',
    '--set context=8192: warning [no-change]',
  ]);
});

test('--dry-run shows what changes, derived flags included', async () => {
  const { options } = await labProject(agg + following);
  await submit(['a-c8'], { ...options, via: 'sbatch', dryRun: true, set: ['conc=64', 'isl=200'] });
  expect(printed.log).toMatchInlineSnapshot(`
    "Changed in 1 allocation:
      a
        agg.flags.context-length: 366 -> 466
        agg.flags.max-running-requests: 8 -> 64
        fixedSeq.isl: 100 -> 200  (incomparable: requests have other lengths)
        fixedSeq.conc: [8] -> [64]

    Allocation  Cluster  Nodes  GPUs  Stages        Limit     GPU-hours
    a           lab          1     8  200x10 at 64  08:00:00         64
    1 job on 1 node in all: at most 64 GPU-hours.
    "
  `);
});

test("srtctl's recipe holds the change", async () => {
  const { options } = await labProject(`on({ containers: 'pyxis' }).name('a').image('old.sqsh').conc(1)`);
  const { allocations } = await choose([], { ...options, set: ['image=new.sqsh'] });
  const snapshot = emptySnapshot(allocations[0]!, options.out, 'srtctl');
  fill(snapshot, 'srtctl');
  expect(readFileSync(snapshot.file, 'utf8')).toContain('container: new.sqsh');
  expect(readFileSync(join(options.out, 'lab/a.yaml'), 'utf8')).toContain('container: old.sqsh');
});

test('a --set with no = is wrong usage', async () => {
  expect(await benchsmith(sandbox(), ['submit', '--set', 'conc'])).toMatchObject({ exitCode: 2, stdout: '' });
});
