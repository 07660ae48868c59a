import { describe, expect, it } from 'vitest';
import { clientSteps } from '../../dsl/clients/index.js';
import { importFiles, legacy, schema2, verify } from './support.js';

const calling = (script, env, recipe = schema2()) => ({
  ...recipe,
  benchmark: { type: 'custom', command: `bash /infmax-workspace/benchmarks/${script}`, env },
});
const envOf = (allocation) => ({ ...clientSteps(allocation)[0].env, ...allocation.client.env });
const codes = (diagnostics) => diagnostics.map(({ code }) => code);
const lengths = { ISL: '8192', OSL: '1024' };

describe("InferenceX's fixed-sequence script", () => {
  it('becomes .fixedSeq() for each concurrency of a bundle', async () => {
    const env = { ...lengths, MODEL: 'Qwen/Qwen3-32B', RANDOM_RANGE_RATIO: '1', USE_CHAT_TEMPLATE: 'false', MINE: 'a' };
    const base = calling('single_node/srt_fixed_sequence.sh', env);
    const { allocations, diagnostics } = await importFiles({
      'a.yaml': { base, zip_override_load: { benchmark: { env: { CONC: ['4', '8'] } } } },
    });
    expect(diagnostics).toEqual([]);
    const stage = {
      kind: 'fixedSeq',
      isl: 8192,
      osl: 1024,
      rangeRatio: 1,
      chatTemplate: false,
      trustRemoteCode: false,
    };
    expect(allocations.map(({ stages }) => stages)).toMatchObject([
      [{ ...stage, conc: [4] }],
      [{ ...stage, conc: [8] }],
    ]);
    expect(allocations[0].client.env).toEqual({ MINE: 'a' });
  });

  it('has the template and remote code on several nodes', async () => {
    const env = { ...lengths, CONC_LIST: '4 8', TOKENIZER: '/model' };
    const { calls, diagnostics } = await importFiles({
      'a.yaml': calling('multi_node/srt_fixed_sequence.sh', env, legacy()),
    });
    expect(diagnostics).toEqual([]);
    expect(calls).toContain('.fixedSeq(8192, 1024) .conc([4, 8])');
  });

  it.each([{ NUM_PROMPTS: '16' }, { RUN_EVAL: 'true', EVAL_ONLY: 'false' }, { EVAL_ONLY: 'true' }])(
    'is not verified without %j, which it cannot honour',
    async (lost) => {
      const env = { ...lengths, CONC: '4', ...lost };
      const { diagnostics, verified } = await importFiles({
        'a.yaml': calling('multi_node/srt_fixed_sequence.sh', env),
      });
      expect([codes(diagnostics), verified]).toEqual([['field-dropped'], []]);
    },
  );

  it.each([
    [{ OSL: '1', CONC: '4' }, /^benchmark\.env\.ISL is missing/],
    [{ ...lengths, CONC: 'many' }, /^benchmark\.env\.CONC/],
    [{ ...lengths, CONC: '4', USE_CHAT_TEMPLATE: 'maybe' }, /^benchmark\.env\.USE_CHAT_TEMPLATE/],
  ])('refuses %j', async (env, message) => {
    const { diagnostics } = await importFiles({ 'a.yaml': calling('single_node/srt_fixed_sequence.sh', env) });
    expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringMatching(message) }]);
  });

  it('stays a command if more is done than call it', async () => {
    const { allocations } = await importFiles({
      'a.yaml': calling('multi_node/srt_fixed_sequence.sh && true', lengths),
    });
    expect(allocations[0].stages[0].kind).toBe('custom');
  });
});

describe("InferenceX's replay", () => {
  const header = 'AIPERF_HTTP_X_DYNAMO_SESSION_ID_FROM_CORRELATION_ID';
  const convAware = 'AIPERF_USE_DYNAMO_CONV_AWARE_ROUTING';
  const replay = (env) => calling('multi_node/agentic_srt.sh', env, legacy());
  const env = {
    CONC_LIST: '4 8',
    DURATION: '1800',
    WEKA_LOADER_OVERRIDE: 'mine',
    PORT: '8000',
    TP: '2',
    [header]: 'true',
  };

  it('becomes .agentic(), with fresh servers for each concurrency', async () => {
    const { allocations, diagnostics } = await importFiles({
      'a.yaml': replay({ ...env, AIPERF_EXTRA_INPUTS: 'a:b' }),
    });
    expect(diagnostics).toEqual([]);
    const stage = { kind: 'agentic', durationSeconds: 1800, traces: { corpus: 'mine' }, sessionAffinity: true };
    expect(allocations.map(({ stages }) => stages)).toMatchObject([
      [{ ...stage, conc: [4] }],
      [{ ...stage, conc: [8] }],
    ]);
    expect(allocations[0].client.env).toEqual({ AIPERF_EXTRA_INPUTS: 'a:b' });
    expect(envOf(allocations[0])).toMatchObject({ KV_OFFLOADING: 'none', MODEL_PREFIX: 'dsr1' });
  });

  it.each([
    [{}, { [header]: 'false', [convAware]: '1' }],
    [{ [convAware]: '0' }, { [header]: 'false', [convAware]: '0' }],
    [{ [header]: '1' }, { [header]: 'true', [convAware]: '0' }],
  ])('routes conversations as it did with %j', async (given, expected) => {
    const { allocations, diagnostics } = await importFiles({ 'a.yaml': replay({ CONC: '4', ...given }) });
    expect(diagnostics).toEqual([]);
    expect(envOf(allocations[0])).toMatchObject(expected);
  });

  it('warns where it has to guess the concurrency', async () => {
    const { allocations, diagnostics } = await importFiles({ 'r1-c24.yaml': replay({}) });
    expect([codes(diagnostics), allocations[0].stages[0].conc]).toEqual([['guessed-concurrency'], [24]]);
  });

  it.each([
    ['1800, traces', '900, traces', 'DURATION'],
    ["'mine' }", "'other' }", 'WEKA_LOADER_OVERRIDE'],
    ["'mine' }", "'mine' }, sessionAffinity: false", header],
    ['[4, 8]', '[4]', 'CONC_LIST'],
  ])('is not verified with %s changed to %s', async (right, wrong, variable) => {
    const { imported } = await importFiles({ 'a.yaml': replay(env) });
    const modules = new Map([...imported.modules].map(([name, text]) => [name, text.replace(right, wrong)]));
    const { diagnostics } = await verify({ ...imported, modules });
    expect(diagnostics).toMatchObject([{ code: 'import-differs', message: expect.stringContaining(variable) }]);
  });
});
