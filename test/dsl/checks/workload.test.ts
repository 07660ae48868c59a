import { dep8, models } from 'benchsmith';
import { expect, test } from 'vitest';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { cases, diagnose, model, mtp, on, pair, sglang, trtllm, vllm } from './support.js';

const stockTokenizer = sglang.model({ ...model, prefix: models.dsv4.prefix });
const custom = vllm.custom({ command: 'run' });
const notes = (benchmark) =>
  diagnose(benchmark)
    .filter(({ severity }) => severity === 'note')
    .map(({ code }) => code);
const aliased = { ...model, alias: 'mine' };
const cached = (benchmark) =>
  benchmark
    .flags(benchmark === vllm ? { 'enable-prefix-caching': true } : { 'disable-radix-cache': false })
    .conc([8, 64])
    .waive('prefix-caching', 'meant');
const parser = { 'tool-call-parser': 'kimi_k2' };

cases(
  [
    'a replay with no prefix cache',
    'warning prefix-caching',
    sglang.agentic().flags({ 'disable-radix-cache': true }),
    sglang.disagg(pair).agentic().flags('decode', { 'disable-radix-cache': true }),
  ],
  [
    'a template that the model lacks',
    'error missing-chat-encoder',
    stockTokenizer,
    stockTokenizer.fixedSeq(8192, 1024, { chatTemplate: false }),
  ],
  [
    'prefix caching on seeded prompts',
    'warning prefix-caching',
    vllm.flags({ 'enable-prefix-caching': true }),
    vllm.agentic(),
  ],
  [
    'prefix caching where prompts are read',
    'warning prefix-caching',
    sglang.disagg(pair).flags('prefill', { 'disable-radix-cache': false }),
    sglang.disagg(pair).flags('decode', { 'disable-radix-cache': false }),
  ],
  [
    'a cache that vLLM does not flush between points',
    'warning no-cache-flush',
    cached(vllm).bare(),
    [cached(vllm).bare().env({ VLLM_SERVER_DEV_MODE: 1 }), cached(vllm).bare().name('one-point').conc(8)],
  ],
  [
    'a cache out of reach under Dynamo',
    'warning no-cache-flush',
    cached(sglang)
      .bare()
      .frontend('dynamo', { dynamo: { version: '1.3.1' } }),
    cached(sglang).bare(),
  ],
  [
    'a model alias that the cluster lacks',
    'warning unknown-alias',
    sglang.model(aliased),
    on('sglang', 'lmsysorg/sglang:v0.5.16', { paths: { models: { mine: '/weights' } } }).model(aliased),
  ],
  [
    'a replay that is barely warmed',
    'warning nonstandard-workload',
    ...[false, true].map((fast) => vllm.agentic({ warmupsPerLane: 1, fast })),
  ],
  [
    'another range ratio',
    'warning nonstandard-workload',
    vllm.fixedSeq(8192, 1024, { rangeRatio: 1 }),
    vllm.fixedSeq(8192, 1024, { requestRate: 4 }),
  ],
  [
    'two served names',
    'error served-name',
    vllm.disagg(pair).flags('decode', { 'served-model-name': 'alias' }),
    vllm.disagg(pair).flags({ 'served-model-name': 'alias' }),
  ],
  [
    'a client that asks for another name',
    'error served-name',
    custom.client({ env: { SERVED_MODEL_NAME: 'model' } }),
    custom.client({ env: { SERVED_MODEL_NAME: 'org/model' } }),
  ],
  [
    'tool calls with no parser',
    'error no-tool-parser',
    sglang.eval('bfcl_smoke'),
    [sglang.flags(parser).eval('bfcl_smoke'), vllm.eval('gsm8k')],
  ],
  [
    'a parser that vLLM would not use',
    'error no-tool-parser',
    vllm.flags(parser).eval('kimi_tool_call_schema'),
    vllm.flags({ ...parser, 'enable-auto-tool-choice': true }).eval('kimi_tool_call_schema'),
  ],
  [
    'no parser under Dynamo',
    'error no-tool-parser',
    vllm.frontend('dynamo').eval('minimax_m3_smoke'),
    vllm.frontend('dynamo').flags({ 'dyn-tool-call-parser': 'minimax_m3' }).eval('minimax_m3_smoke'),
  ],
  [
    'no parser for TensorRT-LLM',
    'error no-tool-parser',
    trtllm.eval('bfcl_smoke'),
    trtllm.role('agg', { extraArgs: ['--tool_parser', 'kimi_k2'] }).eval('bfcl_smoke'),
  ],
  [
    'DP attention that only a TP eval vouches for',
    'warning unevaluated-path',
    [sglang.eval('gsm8k'), sglang.agg(dep8)],
    [sglang.eval('gsm8k'), sglang.fixedSeq(1024, 1024)],
  ],
  [
    'speculation that only a plain eval vouches for',
    'warning unevaluated-path',
    [sglang.eval('gsm8k'), sglang.speculate(mtp)],
    [sglang.eval('gsm8k'), sglang.speculate(mtp).eval('gsm8k')],
  ],
);

test('notes what is merely worth knowing', () => {
  expect(notes(sglang.eval('gsm8k'))).toEqual([]);
  expect(notes(sglang)).toEqual(['unevaluated-path']);
  expect(notes(sglang.fixedSeq(8192, 1024, { promptsPerConc: 3 }).eval('gsm8k'))).toEqual(['nonstandard-workload']);
});

test('points get a job each where a cache cannot be flushed, unless that is waived', () => {
  const jobs = (benchmark) => resolve(benchmark.conc([4, 8])).map(({ stages }) => stages[0].conc);
  const flushed = cached(vllm).env({ VLLM_SERVER_DEV_MODE: 1 });
  const host = on('vllm', 'vllm/vllm-openai:v0.25.1', { dramMib: 2 ** 20 }).env({ VLLM_SERVER_DEV_MODE: 1 });
  const offloading = host.offload({ backend: 'native', utilization: 0.8 });
  const waived = cached(vllm).waive('no-cache-flush', 'measures a warm cache');

  for (const apart of [cached(vllm), cached(sglang).frontend('dynamo'), offloading])
    expect(jobs(apart)).toEqual([[4], [8]]);
  for (const shared of [vllm, sglang.frontend('dynamo'), cached(sglang), flushed, waived])
    expect(jobs(shared)).toEqual([[4, 8]]);
  expect(diagnose(waived).find(({ code }) => code === 'no-cache-flush').waived).toBe('measures a warm cache');
});
