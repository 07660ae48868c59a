import {
  cluster,
  defineCluster,
  defineModel,
  definePreset,
  dep8,
  doubling,
  models,
  range,
  selectEvals,
  tp,
  tp4,
  tp8,
} from 'benchsmith';
import { describe, expect, it } from 'vitest';
import { factsOf, secondsOf } from '../../dsl/allocation.js';
import { resolve } from '../../dsl/resolve/resolve.js';

const base = cluster('h200').model('dsr1-fp8').engine('sglang').image('sglang:v1').agg(tp8).fixedSeq(1024, 1024);
const pair = base.disagg({ prefill: tp4, decode: dep8 });
const only = (benchmark) => {
  const allocations = resolve(benchmark);
  expect(allocations).toHaveLength(1);
  return allocations[0];
};
const flagsOf = (benchmark, role = 0) => only(benchmark.conc(4)).deployment.roles[role].flags;
const shapes = (benchmark) => resolve(benchmark).map(({ name, stages }) => [name, ...stages.map(({ conc }) => conc)]);

describe('forking', () => {
  it('leaves the base as it was', () => {
    const before = flagsOf(base);
    expect(flagsOf(base.flags({ 'page-size': 64 }))).toEqual({ ...before, 'page-size': 64 });
    expect(flagsOf(base)).toEqual(before);
  });

  it('copies its arguments, and freezes what it resolves', () => {
    const [sizes, levels] = [[1, 2], [4]];
    const benchmark = base.flags({ 'cuda-graph-bs': sizes }).conc(levels);
    sizes.push(3);
    levels.push(8);
    const { deployment, stages } = only(benchmark);
    expect([deployment.roles[0].flags['cuda-graph-bs'], stages[0].conc]).toEqual([[1, 2], [4]]);
    expect(() => (deployment.roles[0].flags.x = 1)).toThrow(TypeError);
  });
});

describe('settings', () => {
  it('derives the context, the served name and the cache setting, unless bare', () => {
    expect(flagsOf(base)).toEqual({
      'served-model-name': 'deepseek-ai/DeepSeek-R1-0528',
      'tp-size': 8,
      'context-length': 2304,
      'disable-radix-cache': true,
    });
    expect(flagsOf(base.bare())).toEqual({ 'tp-size': 8 });
  });

  it('lets a later call win, under any alias, and undefined remove', () => {
    const flags = flagsOf(base.bare().flags({ 'tensor-parallel-size': 8, a: 1, b: 2 }).flags({ a: 3, b: undefined }));
    expect(flags).toEqual({ 'tensor-parallel-size': 8, a: 3 });
  });

  it("spells DP attention as the image's release does", () => {
    const wide = base.bare().agg(dep8);
    expect(flagsOf(wide)).toMatchObject({ 'dp-size': 8, 'enable-dp-attention': true });
    const [latest] = resolve(wide.image('lmsysorg/sglang:v1.0.1').conc(1));
    expect(latest.deployment.roles[0].flags).toEqual({ 'tp-size': 8, 'ep-size': 8, 'attn-dp-size': 8 });
    expect(factsOf(latest, latest.deployment.roles[0])).toMatchObject({ layout: { dp: 8 }, worldSize: 8 });
  });

  it('merges JSON flags by key', () => {
    const merged = base
      .flags({ config: { a: 1, nested: { b: 2, c: 3 } } })
      .flags({ config: { nested: { b: undefined, d: [4] } } });
    expect(flagsOf(merged).config).toEqual({ a: 1, nested: { c: 3, d: [4] } });
  });

  it('scopes flags and env to a role', () => {
    const { roles } = only(
      pair
        .flags('decode', { x: 1 })
        .env({ RANKS: ({ layout }) => layout.gpus })
        .conc(4),
    ).deployment;
    expect(roles.map(({ flags, env }) => [flags.x, env.RANKS])).toEqual([
      [undefined, '4'],
      [1, '8'],
    ]);
  });

  it("drops one frontend's settings when another is named", () => {
    const routed = pair.frontend('sglang-router', { flags: { policy: 'random' } });
    expect(only(routed.frontend('sglang-router', { flags: { x: 1 } }).conc(4)).deployment.frontend.flags).toEqual({
      policy: 'random',
      x: 1,
    });
    expect(only(routed.frontend('dynamo').conc(4)).deployment.frontend.flags).toEqual({});
  });

  it('drives flags and label from one speculation setting', () => {
    const speculating = base.speculate({ method: 'mtp', steps: 3 });
    expect(only(speculating.conc(4)).labels.specDecoding).toBe('mtp');
    expect(flagsOf(speculating)['speculative-num-draft-tokens']).toBe(4);
    expect(only(speculating.speculate(null).conc(4))).toEqual(only(base.conc(4)));
  });

  it("lets a benchmark's directive displace the cluster's alternative to it", () => {
    const onB300 = cluster('b300').model('dsr1-fp8').engine('sglang').image('i').agg(tp8).fixedSeq(8, 8);
    expect(only(onB300.conc(1)).cluster.slurm.directives).toHaveProperty('cpus-per-gpu');
    const own = only(onB300.slurm({ directives: { 'cpus-per-task': 8, contiguous: true } }).conc(1));
    expect([own.cluster.slurm.directives, own.slurm.directives]).toEqual([
      { mem: '0' },
      { 'cpus-per-task': '8', contiguous: '' },
    ]);
  });
});

it("removes a cluster's directive or srun option with undefined", () => {
  const slurm = { directives: { mem: undefined }, srunOptions: { 'container-writable': undefined } };
  const { directives, srunOptions } = only(cluster('mi355x').agg(tp8).fixedSeq(8, 8).conc(1).slurm(slurm)).cluster
    .slurm;
  expect([directives, srunOptions]).toEqual([{ 'cpus-per-task': '128' }, { mem: '0', 'container-remap-root': '' }]);
});

it('takes a raw --time as the time limit', () => {
  expect(only(base.slurm({ directives: { time: 90 } }).conc(1)).slurm.timeLimit).toBe('90');
});

it("drops one engine's knobs when another is named", () => {
  const knobsOn = (engine) => only(base.engine('sglang', { a: 1 }).engine(engine).conc(1)).deployment.engineOptions;
  expect([knobsOn('sglang').a, knobsOn('vllm').a]).toEqual([1, undefined]);
});

describe('points', () => {
  const named = base.name('b');

  it('share an allocation when their settings resolve alike', () => {
    expect(shapes(named.conc([4, 8]))).toEqual([['b', [4, 8]]]);
    const capped = named.flags({ 'max-running-requests': ({ conc }) => Math.max(conc, 8) });
    expect(shapes(capped.conc([4, 16, 8, 32]))).toEqual([
      ['b-c8', [4, 8]],
      ['b-c16', [16]],
      ['b-c32', [32]],
    ]);
  });

  it('may speculate at some concurrencies only', () => {
    const mixed = named.speculate(({ conc }) => (conc < 64 ? { method: 'mtp', steps: 2 } : null)).conc([4, 8, 64]);
    expect(resolve(mixed).map(({ labels }) => labels.specDecoding)).toEqual(['mtp', 'none']);
  });

  it('each get fresh servers in trace replay', () => {
    const replay = named.agentic({ fast: true }).conc([2, 4]);
    expect(shapes(replay)).toEqual([
      ['b-c2', [2]],
      ['b-c4', [4]],
    ]);
    expect(resolve(replay)[0]).toMatchObject({
      stages: [{ durationSeconds: 1200, warmupsPerLane: 1 }],
      slurm: { timeLimit: '13:00:00' },
    });
  });

  it('come from ranges', () => {
    expect([doubling(4, 64), doubling(4, 48), range(1, 3), range(8, 30, 8)]).toEqual([
      [4, 8, 16, 32, 64],
      [4, 8, 16, 32, 48],
      [1, 2, 3],
      [8, 16, 24],
    ]);
  });
});

describe('evals', () => {
  const swept = base.name('b').conc([4, 64, 16]);

  it("run alone at the highest concurrency, in a wider context, against the model's threshold", () => {
    const [, job] = resolve(swept.eval('gsm8k'));
    expect(job).toMatchObject({ name: 'b-gsm8k', stages: [{ conc: [64], threshold: 0.91, context: 9472 }] });
    expect(job.deployment.roles[0].flags['context-length']).toBe(9472);
  });

  it('take concurrencies, a limit and a threshold', () => {
    const [, job] = resolve(swept.eval('gsm8k', { conc: [8, 32], limit: 10, threshold: 'ungated' }));
    expect(job.stages).toMatchObject([{ conc: [8, 32], limit: 10, threshold: null }]);
  });

  it('can follow throughput on its servers', () => {
    expect(only(swept.eval('gsm8k', { afterThroughput: true })).stages).toMatchObject([
      { kind: 'fixedSeq' },
      { kind: 'eval', context: 2304 },
    ]);
  });

  it('of one suite share a stage when they follow one job', () => {
    const long = swept.fixedSeq(8192, 1024).conc([16, 32, 64]);
    const following = (benchmark) => only(selectEvals([benchmark], { afterThroughput: true })[0]).stages;
    expect(following(long)).toMatchObject([{ kind: 'fixedSeq' }, { kind: 'eval', conc: [32, 64] }]);
    expect(() => following(long.eval('gsm8k', { afterThroughput: true, limit: 5 }))).toThrow('different options');
  });

  it('never see simulated acceptance, which is the golden length elsewhere', () => {
    const simulated = (thinking) =>
      base.model('dsv4').agentic({ thinking }).speculate({ method: 'mtp', steps: 3, simulateAcceptance: true }).conc(4);
    const lengths = (benchmark) =>
      resolve(benchmark).map(({ deployment }) => deployment.roles[0].env.SGLANG_SIMULATE_ACC_LEN);
    expect(lengths(simulated(true).eval('gsm8k'))).toEqual(['2.49', undefined]);
    expect(lengths(simulated(false))).toEqual(['2.97']);
  });
});

describe('presets', () => {
  const tuned = cluster('mi355x').agg(tp8).fixedSeq(1024, 1024);

  it('apply under the benchmark, and survive naming their own model and engine', () => {
    expect(flagsOf(tuned.flags({ 'page-size': 1 }))).toMatchObject({ 'page-size': 1, 'attention-backend': 'dsv4' });
    expect(flagsOf(tuned.model('dsv4').engine('sglang'))).toEqual(flagsOf(tuned));
  });

  it.each([
    ['dsr1-fp8', 'sglang'],
    ['dsv4', 'vllm'],
  ])('are discarded whole for %s on %s', (model, engine) => {
    const other = tuned.model(model).engine(engine);
    expect(() => resolve(other.conc(4))).toThrow('has no image');
    expect(JSON.stringify(only(other.image('i').conc(4)))).not.toMatch(/SGLANG_USE_AITER|page-size|mi355x-disagg/);
  });

  it("can be a user's own, on the user's own cluster and model", () => {
    const model = defineModel({ ...models['dsr1-fp8'], path: '/weights' });
    const preset = definePreset({ model, engine: 'vllm', image: 'vllm:v1', flags: { a: 1 }, agg: { env: { B: 2 } } });
    const lab = defineCluster({ name: 'lab', gpu: { type: 'h100', vendor: 'nvidia', perNode: 4 }, preset });
    const { deployment, labels } = only(cluster(lab).agg(tp8).fixedSeq(8, 8).conc(1));
    expect(deployment.roles).toMatchObject([{ image: 'vllm:v1', flags: { a: 1 }, env: { B: '2' } }]);
    expect(labels).toMatchObject({ runner: 'lab', framework: 'vllm', multinode: true });
  });

  it('keep their cluster when a site overrides part of it', () => {
    const site = cluster('mi355x', { slurm: { account: 'perf' }, paths: { project: '/home/perf' } });
    expect(only(site.agg(tp8).fixedSeq(8, 8).conc(1)).cluster).toMatchObject({
      slurm: { account: 'perf', partition: 'compute' },
      unsourced: ['paths.inferencex'],
    });
  });
});

it.each([
  ['conc.0: must be a whole number above 0 (got 0)', () => base.conc([0])],
  ['conc.1: must be a whole number above 0 (got -4)', () => base.conc([1, -4])],
  ['conc.0: must be a whole number above 0 (got 1.5)', () => base.conc(1.5)],
  ['lists 4 twice', () => base.conc([4, 8, 4])],
  ['at least one concurrency', () => base.conc([])],
  ['at most 1000 concurrencies', () => base.conc(range(1, 2000))],
  ['has over 10000 values', () => range(1, 1e12)],
  ['doubling(0, 8) is not a range', () => doubling(0, 8)],
  ['tp is 2.5', () => tp(2.5)],
  ['workers is 0', () => tp8.workers(0)],
  ['only ASCII letters', () => base.name('../$(id)\n%j')],
  ['without its leading dashes', () => flagsOf(base.flags({ '--tp': 1 }))],
  ['a finite number', () => flagsOf(base.flags({ x: NaN }))],
  ['must be a variable name', () => flagsOf(base.env({ 'A;B': 1 }))],
  ['one line of text', () => flagsOf(base.slurm({ directives: { comment: 'a\n#SBATCH --qos=high' } }))],
  ['must not hold , or :', () => flagsOf(base.mount('/a,b', '/c'))],
  [
    "A setting's function threw Error: oops",
    () =>
      flagsOf(
        base.flags({
          x: () => {
            throw new Error('oops');
          },
        }),
      ),
  ],
  ['must be above zero', () => flagsOf(base.slurm({ timeLimit: '0-00:00' }))],
  ['is taken under generated/', () => defineCluster({ name: 'Runtime' })],
  ['needs a command or a type', () => base.custom({})],
  ['must be at most 1000000', () => base.conc(1).eval('gsm8k', { conc: 2e6 })],
  [
    'follows servers that have 2304',
    () => resolve(base.conc(1).eval('gsm8k', { afterThroughput: true, context: 9000 })),
  ],
  ['since .bare() was called', () => resolve(cluster('mi355x').agg(tp8).fixedSeq(8, 8).conc(1).bare())],
  ['still needs .conc()', () => resolve(base)],
  ['The preset no longer applies', () => resolve(cluster('mi355x').agg(tp8).fixedSeq(8, 8).conc(1).model('dsr1-fp8'))],
  ['bfcl has no eval called gsm8k', () => base.conc(1).eval({ framework: 'bfcl', suite: 'gsm8k' })],
  ['no golden acceptance length', () => flagsOf(base.speculate({ method: 'mtp', steps: 1, simulateAcceptance: true }))],
])('refuses bad input: %s', (message, mistake) => {
  expect(mistake).toThrow(message);
});

it("reads each of Slurm's time formats", () => {
  expect(['90', '1:30', '08:00:00', '1-12', '1-12:30', '1-00:00:05'].map(secondsOf)).toEqual([
    5400, 90, 28_800, 129_600, 131_400, 86_405,
  ]);
});

it('refuses a change to a profile that would be ignored', () => {
  const lab = defineCluster({ name: 'lab' });
  expect(() => cluster({ ...lab, name: 'other' })).toThrow('cluster(profile, { name: ... })');
});
