import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { type Benchmark, cluster, dep8, tp, tp8 } from 'benchsmith';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { boundRecipe } from '../../../generators/inferencex/bind.js';
import { exportedRows } from '../../../generators/inferencex/exported-rows.js';
import { submissionOf } from '../../../generators/inferencex/submission.js';
import flagship from '../../../recipes/dsv4-mi355x.js';
import { referenceData } from '../../support/requirements.js';
import { agentic, disagg, planOf, single, wide } from './examples.js';

const submit = (...benchmarks: Benchmark[]) => submissionOf(planOf(...benchmarks));
const said = (code: string, ...benchmarks: Benchmark[]) =>
  submit(...benchmarks)
    .warnings.filter((each) => each.code === code)
    .map(({ message }) => message);

it('says nothing about what InferenceX can carry', () => {
  expect(submit(disagg.eval('gsm8k'), single, wide, agentic).warnings).toEqual([]);
});

describe('a master entry', () => {
  const worker = (count: number, ep = 1) => ({ 'num-worker': count, tp: 8, ep, 'dp-attn': ep > 1 });

  it('gives a disaggregated benchmark both roles', () => {
    expect(submit(disagg.power({ required: true })).keys).toMatchObject([
      { key: 'dsr1-fp8-h200-sglang-disagg', masterFile: 'configs/nvidia-master.yaml' },
    ]);
    const space = {
      'spec-decoding': 'none',
      power: true,
      'conc-list': [16, 64],
      prefill: worker(2),
      decode: worker(1, 8),
    };
    expect(submit(disagg.power({ required: true })).keys[0].entry).toEqual({
      image: 'image:1',
      model: 'deepseek-ai/DeepSeek-R1-0528',
      'model-prefix': 'dsr1',
      runner: 'cluster:h200-dgxc',
      precision: 'fp8',
      framework: 'sglang-disagg',
      multinode: true,
      disagg: true,
      'kv-p2p-transfer': 'nixl',
      'srt-recipe-dir': 'dsr1/sglang/h200-fp8',
      scenarios: {
        'fixed-seq-len': [
          {
            isl: 8192,
            osl: 1024,
            'require-power': true,
            'search-space': [{ ...space, 'srt-recipe': '8k1k/disagg.yaml' }],
          },
        ],
      },
    });
  });

  const spaceOf = (...benchmarks: Benchmark[]) => Object.values(submit(...benchmarks).keys[0].entry.scenarios)[0][0];

  it('spells the other topologies as InferenceX does', () => {
    const common = { 'spec-decoding': 'none', 'conc-list': [16, 64] };
    expect(spaceOf(single)['search-space']).toEqual([
      { ...common, tp: 4, ep: 1, 'dp-attn': false, 'srt-recipe': '8k1k/single.yaml' },
    ]);
    expect(spaceOf(wide)['search-space']).toEqual([
      { ...common, worker: { ...worker(1), pp: 2 }, 'num-nodes': 2, 'srt-recipe': '8k1k/wide.yaml' },
    ]);
    const offload = { 'kv-offloading': 'dram', 'kv-offload-backend': { name: 'hicache' } };
    expect(spaceOf(agentic)).toMatchObject({
      'dram-utilization': 0.8,
      'search-space': [8, 32].map((conc) => ({
        ...offload,
        'conc-list': [conc],
        'srt-recipe': `agentx/agentic-c${conc}.yaml`,
      })),
    });
  });

  it('names a transfer that differs on each search-space entry, and not on the key too', () => {
    const both = [disagg, disagg.name('other').transfer('mooncake')];
    expect(submit(...both).keys[0].entry).not.toHaveProperty('kv-p2p-transfer');
    expect(spaceOf(...both)['search-space'].map((each) => each['kv-p2p-transfer'])).toEqual(['nixl', 'mooncake']);
  });

  it('has an eval twin for an eval that only InferenceX will choose', () => {
    const fake = disagg.flags({ 'ep-dispatch-algorithm': 'fake' });
    const { fragments } = submit(fake).keys[0];
    expect(fragments.map(({ text }) => text.includes('fake'))).toEqual([true, false]);
    expect(spaceOf(fake)['search-space'][0]['eval-srt-recipe']).toBe('8k1k/disagg-eval.yaml');
    expect(submit(fake.conc(8)).keys[0].fragments).toHaveLength(1);
  });

  it('has an eval twin only where the servers differ', () => {
    expect(submit(disagg.eval('gsm8k')).keys[0].fragments).toHaveLength(1);
    const [{ entry, fragments }] = submit(disagg.context(9217).eval('gsm8k')).keys;
    expect(entry.scenarios['fixed-seq-len'][0]['search-space'][0]['eval-srt-recipe']).toBe('8k1k/disagg-gsm8k.yaml');
    expect(fragments.map(({ path, text }) => [path, parse(text).roles.decode.args['context-length']])).toEqual([
      ['benchmarks/multi_node/srt-slurm-recipes/dsr1/sglang/h200-fp8/8k1k/disagg.yaml', 9217],
      ['benchmarks/multi_node/srt-slurm-recipes/dsr1/sglang/h200-fp8/8k1k/disagg-gsm8k.yaml', 9472],
    ]);
  });
});

describe('a fragment', () => {
  it('holds nothing that the launcher binds, and nothing of our client', () => {
    const identity = { model: { repo: 'r', revision: 'abc' }, container: { image: 'i' } };
    const raw = agentic.srt({ identity }).client({ env: { KEPT: 1, RESULT_DIR: '/r' } });
    const { text } = submit(raw).keys[0].fragments[0];
    const fragment = parse(text);
    expect(fragment).not.toHaveProperty('model');
    expect(fragment.identity).toEqual({ model: { revision: 'abc' }, container: {} });
    expect(fragment.telemetry).toEqual({ required: false, collect_interval_ms: 1000 });
    expect(Object.keys(fragment.benchmark)).toEqual(['env']);
    expect(fragment.benchmark.env).toMatchObject({
      KEPT: '1',
      AIPERF_HTTP_X_SMG_ROUTING_KEY_FROM_CORRELATION_ID: 'true',
    });
    expect(text).not.toMatch(/RESULT_DIR|CONC|PREFILL_TP|SIMULATE_ACC|\/benchsmith|infmax/);
    expect(submit(agentic.engine('vllm').offload(null)).keys[0].fragments[0].text).not.toContain('synthetic');
  });

  it("spells SGLang's layout as the single-node launcher reads it", () => {
    const { args } = parse(submit(single.engine('sglang').agg(dep8)).keys[0].fragments[0].text).roles.agg;
    expect(args).toMatchObject({ 'tensor-parallel-size': 8, 'data-parallel-size': 8, 'ep-size': 8 });
    expect(args).not.toHaveProperty('tp-size');
  });

  it('is in schema 2, whatever the site reads', () => {
    const [allocation] = planOf(disagg);
    const legacy = { ...allocation, cluster: { ...allocation.cluster, srtLayout: 'legacy' as const } };
    expect(submissionOf([legacy])).toEqual(submit(disagg));
  });

  const schema = referenceData('srt-slurm/recipe.schema.json');
  it.runIf(schema)('is a valid recipe once the launcher has filled it in', () => {
    const validate = new Ajv2020({ strict: false }).compile(JSON.parse(readFileSync(schema!, 'utf8')));
    for (const { row, fragment } of exportedRows(planOf(...flagship, disagg, single, wide))) {
      validate({ name: 'n', ...boundRecipe(fragment!.recipe, row) });
      expect(validate.errors).toBeNull();
    }
  });
});

it.each<[string, Benchmark]>([
  ['fixedSeq.rangeRatio is 1,', disagg.fixedSeq(8192, 1024, { rangeRatio: 1 })],
  ['fixedSeq.chatTemplate is true,', single.fixedSeq(8192, 1024, { chatTemplate: true })],
  ['fixedSeq.minPrompts is 161,', disagg.fixedSeq(8192, 1024, { minPrompts: 161 })],
  ['fixedSeq.client is "aiperf",', disagg.fixedSeq(8192, 1024, { client: 'aiperf' })],
  ['model.chatEncoder', disagg.model('dsv4')],
  ['agentic.durationSeconds is 60,', agentic.agentic({ durationSeconds: 60 })],
  ['simulateAcceptance is false,', agentic.speculate({ method: 'mtp', steps: 3 })],
  ['client.env sets ISL,', disagg.client({ env: { ISL: 8192 } })],
  ['srt.benchmark.command is left out', disagg.srt({ benchmark: { command: 'true' }, output_dir: '/o' })],
  ['secrets names KEY,', disagg.secrets('HF_TOKEN', 'KEY')],
  ['power is set', single.power()],
  ['power.required', agentic.power({ required: true })],
  ['eval.gsm8k.limit', disagg.eval('gsm8k', { limit: 5 })],
  ['eval.gsm8k.backend', disagg.eval('gsm8k', { backend: 'openai' })],
  ['eval.gsm8k.conc is 16,', disagg.eval('gsm8k', { conc: 16 })],
  ['eval.gsm8k.threshold is ungated,', disagg.eval('gsm8k', { threshold: 'ungated' })],
  ['eval.gsm8k will not run', disagg.fixedSeq(1024, 1024).eval('gsm8k')],
  ['eval.bfcl_smoke is not one', disagg.eval('bfcl_smoke')],
])('names what is not carried: %s', (words, benchmark) => {
  expect(said('not-carried', benchmark)).toEqual([expect.stringContaining(words)]);
});

it.each<[string, Benchmark]>([
  ['no llama.cpp engine', cluster('local').model('dsr1-fp8').engine('llamacpp').agg(tp(1)).fixedSeq(8, 8).conc(1)],
  ['but not its image', disagg.name('other').image('image:2')],
  ['one worker', single.agg(tp(4).workers(2)).labels({ multinode: false })],
  ['names one cluster', agentic.labels({ runner: 'h200' })],
  ['no scenario', disagg.agg(tp8).custom({ command: 'true' }).name('custom')],
])('leaves out what InferenceX would reject: %s', (words, benchmark) => {
  expect(said('not-exported', disagg, benchmark)).toEqual([expect.stringContaining(words)]);
  expect(submit(disagg, benchmark).keys).toEqual(submit(disagg).keys);
});
