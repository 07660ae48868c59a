import { type Benchmark, cluster, defineModel, dep8, models, tp, tp8 } from 'benchsmith';
import { describe, expect, test } from 'vitest';
import { clientSteps } from '../../../dsl/clients/index.js';
import { labelEnv } from '../../../dsl/inferencex/env.js';
import { Unsupported } from '../../../dsl/problem.js';
import { resolve } from '../../../dsl/resolve/resolve.js';

const on = (paths = {}) =>
  cluster('h200', { paths: { inferencex: undefined, ...paths } })
    .model('dsr1-fp8')
    .engine('sglang')
    .image('sglang:1');
const bare = on().agg(tp8);
const withCheckout = on({ inferencex: '/srv/InferenceX', datasets: { gsm8k: '/srv/gsm8k' } }).agg(tp8);
const last = (benchmark: Benchmark) => resolve(benchmark).at(-1)!;
const envOf = (benchmark: Benchmark) => clientSteps(last(benchmark))[0]!.env;

describe('labelEnv', () => {
  test('counts physical GPUs, and reads layouts from the flags', () => {
    const disagg = on()
      .disagg({ prefill: tp(4).pp(2).workers(2), decode: dep8 })
      .flags('prefill', { 'ep-size': 4 });
    const env = labelEnv(last(disagg.fixedSeq(8192, 1024).conc(4)));
    expect(env).toMatchObject({
      ...{ IS_MULTINODE: 'true', DISAGG: 'true', EXP_NAME: 'dsr1_8k1k', ISL: '8192', OSL: '1024' },
      ...{ PREFILL_NUM_WORKERS: '2', PREFILL_TP: '4', PREFILL_PP_SIZE: '2', PREFILL_EP: '4', PREFILL_GPUS: '16' },
      ...{ DECODE_NUM_WORKERS: '1', DECODE_TP: '8', DECODE_DP_ATTN: 'true', DECODE_GPUS: '8' },
    });
    expect(env).not.toHaveProperty('DECODE_PP_SIZE');
  });

  test.each([
    [tp8, { IS_MULTINODE: 'false', TP: '8', EP_SIZE: '1', DP_ATTENTION: 'false', PREFILL_GPUS: '8' }],
    [tp(8).pp(2), { IS_MULTINODE: 'true', PREFILL_GPUS: '16', DECODE_NUM_WORKERS: '0', DECODE_TP: '8' }],
  ])('spells aggregated serving as InferenceX does: %#', (layout, labels) => {
    const env = labelEnv(last(on().agg(layout).fixedSeq(1024, 1024).conc(4)));
    expect(env).toMatchObject({ DISAGG: 'false', DECODE_GPUS: '0', ...labels });
  });
});

describe('clientSteps', () => {
  test('names paths as a container sees them', () => {
    const paths = { INFERENCEX_DIR: '/infmax-workspace', EVAL_DATASET: '/benchsmith-inputs/gsm8k' };
    expect(envOf(withCheckout.fixedSeq(8192, 1024).conc(4).eval('gsm8k'))).toMatchObject(paths);
    const own = bare.agentic({ traces: { file: '/srv/mine.jsonl' } }).conc(4);
    expect(envOf(own)).toMatchObject({ LOAD_GENERATOR: 'aiperf', TRACE_FILE: '/benchsmith-inputs/traces.jsonl' });
  });

  test.each([
    [2048, '1024'],
    [9472, '5376'],
    [131_072, '16384'],
  ])('leaves an eval in a context of %d tokens an answer of %s', (context, tokens) => {
    expect(envOf(bare.fixedSeq(128, 128).conc(4).eval('gsm8k', { context })).EVAL_MAX_TOKENS).toBe(tokens);
  });

  test('carries the probes that drain and flush only when a job has a second point', () => {
    const sweep = bare.fixedSeq(8192, 1024);
    expect(envOf(sweep.conc(4)).WORKER_PROBES).toBe('[]');
    expect(envOf(sweep.conc([4, 8])).WORKER_PROBES).toContain('/flush_cache');
    expect(envOf(sweep.conc(4).eval('gsm8k', { afterThroughput: true })).WORKER_PROBES).toContain('/flush_cache');
  });

  test('puts a variable that stages set differently on their command lines', () => {
    const after = { afterThroughput: true };
    const steps = clientSteps(
      last(bare.fixedSeq(8192, 1024).conc(4).eval('gsm8k', after).eval('gpqa_diamond_cot_n_shot', after)),
    );
    const merged = Object.assign({}, ...steps.map(({ env }) => env));
    for (const { env } of steps) expect(merged).toMatchObject(env);
    expect(merged).not.toHaveProperty('EVAL_SUITE');
    expect(steps.map(({ name }) => name)).toEqual(['fixed-sequence', 'eval-gsm8k', 'eval-gpqa_diamond_cot_n_shot']);
    expect(steps[1]!.command.slice(0, 2)).toEqual(['env', ['EVAL_SUITE', '=', 'gsm8k']]);
  });

  test("sends each conversation's id to the router, unless affinity is off", () => {
    const routed = withCheckout.frontend('dynamo');
    const name = 'AIPERF_HTTP_X_DYNAMO_SESSION_ID_FROM_CORRELATION_ID';
    expect(envOf(routed.agentic().conc(4))[name]).toBe('true');
    expect(envOf(routed.agentic({ sessionAffinity: false }).conc(4))[name]).toBe('false');
  });

  test('asks for no thinking only when it is off', () => {
    expect(envOf(withCheckout.agentic().conc(4))).not.toHaveProperty('AIPERF_EXTRA_INPUTS');
    expect(envOf(withCheckout.agentic({ thinking: false }).conc(4)).AIPERF_EXTRA_INPUTS).toContain('"thinking":false');
  });

  test("runs a custom command as srtctl does, and leaves srtctl's own types to it", () => {
    const steps = clientSteps(last(bare.custom({ command: 'echo "$SRT_FRONTEND_HOST"' })));
    expect(steps).toEqual([{ name: 'custom', command: ['bash', '-lc', 'echo "$SRT_FRONTEND_HOST"'], env: {} }]);
    expect(() => clientSteps(last(bare.custom({ type: 'mmlu' })))).toThrow(Unsupported);
  });

  const gguf = defineModel({ ...models['dsr1-fp8'], path: '/srv/model.gguf' });
  test.each<[string, RegExp, Benchmark]>([
    ['chat-encoder', /deepseek-v4.*aiperf client/, bare.model('dsv4').fixedSeq(8192, 1024).conc(4)],
    ['template-twice', /openai-chat/, bare.fixedSeq(8, 8, { backend: 'openai-chat', chatTemplate: true }).conc(4)],
    [
      'client-override',
      /ISL to 1.*fixedSeq/,
      bare
        .client({ env: { OSL: 8, ISL: 1 } })
        .fixedSeq(8, 8)
        .conc(4),
    ],
    [
      'client-override',
      /threshold/,
      bare
        .client({ env: { OSL: 8, EVAL_THRESHOLD: 0 } })
        .fixedSeq(8, 8)
        .conc(4)
        .eval('gsm8k'),
    ],
    ['no-tokenizer', /model.gguf/, bare.model(gguf).fixedSeq(8, 8).conc(4)],
    ['no-checkout', /inferencex client.*cluster h200/, bare.fixedSeq(8, 8, { client: 'inferencex' }).conc(4)],
    ['no-checkout', /AIPerf build.*trace file/, bare.agentic().conc(4)],
    ['no-checkout', /bfcl adapter for bfcl_smoke/, bare.fixedSeq(8, 8).conc(4).eval('bfcl_smoke')],
    ['vendor-suite', /sample limit/, withCheckout.agentic().conc(4).eval('bfcl_smoke', { limit: 2 })],
    ['trace-source', /pinned AIPerf/, withCheckout.agentic({ client: 'aiperf' }).conc(4)],
    ['trace-source', /own corpora/, withCheckout.agentic({ client: 'inferencex', traces: { file: '/t' } }).conc(4)],
  ])('refuses with %s: %s', (code, message, benchmark) => {
    expect(() => clientSteps(last(benchmark))).toThrow(
      expect.objectContaining({ code, message: expect.stringMatching(message) }),
    );
  });

  test.each([{ chatTemplate: false }, { backend: 'openai-chat' as const }])(
    'lets AIPerf serve a model with an encoder given %o',
    (options) => {
      expect(envOf(bare.model('dsv4').fixedSeq(8192, 1024, options).conc(4)).USE_CHAT_TEMPLATE).toBe('false');
    },
  );
});
