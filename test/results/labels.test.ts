import { describe, expect, test } from 'vitest';
import { type Benchmark, dep8, dwdp, tp, tp8 } from '../../dsl/index.js';
import { fingerprintOf } from '../../dsl/inferencex/fingerprint.js';
import { renderAllocation } from '../../generators/index.js';
import { collect } from '../../results/collect.js';
import { compare } from '../../results/compare.js';
import { inferencexFiles } from '../../results/inferencex-files.js';
import { recordsOf } from '../../results/tables/records.js';
import { sandbox } from '../support/sandbox.js';
import { disagg, only, single, srtctlRun, writeRun } from './support/runs.js';

const base = single.conc(4);

describe.each([writeRun, srtctlRun])('a result from %o', (run) => {
  const collected = (benchmark: Benchmark) => collect([run(sandbox(), only(benchmark))]);

  test.each<[string, Benchmark]>([
    ['TP8DP2', base.agg(tp8.dpAttention(2))],
    ['TP8EP8DP4', base.agg(tp8.ep(8).dpAttention(4))],
    ['DEP8', base.agg(dep8)],
    ['1P TP8DP2 + 1D TP8DP4', base.disagg({ prefill: tp8.dpAttention(2), decode: tp8.dpAttention(4) })],
    ['2x TP8DP2', base.agg(tp8.dpAttention(2).workers(2))],
    ['2x TP4', base.agg(tp(4).workers(2)).labels({ multinode: false })],
    ['TP1DWDP8', base.agg(dwdp(8))],
  ])('is shown as %s', async (topology, benchmark) => {
    expect(recordsOf(await collected(benchmark))).toMatchObject([{ topology }]);
  });

  test('is not held to a baseline with another number of attention replicas', async () => {
    const [two, four] = await Promise.all([2, 4].map((size) => collected(base.agg(tp8.dpAttention(size)))));
    expect(compare(two, two).changes).toHaveLength(1);
    expect(compare(two, four).changes).toEqual([]);
  });

  test('carries its fingerprint', async () => {
    const { points } = await collected(base);
    expect(points[0].aggregate.recipe_fingerprint).toBe(fingerprintOf(only(base)));
  });
});

test.each<[string, Benchmark]>([
  ['one node', base.agg(tp(4).pp(2))],
  ['several aggregated workers', base.agg(dep8.workers(2))],
  ['copies within a worker', base.agg(tp(4)).flags({ 'dp-size': 2 }).role('agg', { gpus: 8 })],
  ['a router', disagg.conc(4).frontend('sglang-router', { version: '0.3' })],
  ['a replay with offload', disagg.agentic().conc(4).offload({ backend: 'hicache', utilization: 0.5 })],
])('both launchers give the same files for %s', async (_, benchmark) => {
  const [planned, fromRecipe] = await Promise.all(
    [writeRun, srtctlRun].map(async (run) => {
      const collection = await collect([run(sandbox(), only(benchmark))]);
      return [recordsOf(collection)[0].topology, ...inferencexFiles(collection.points, [])];
    }),
  );
  expect(planned).toHaveLength(2);
  expect(fromRecipe).toEqual(planned);
});

test.each<[object, object]>([
  [{ model: { container: 'other:1', path: 'hf:org/other' } }, { image: 'other:1', model: 'org/other' }],
  [{ roles: { agg: { workers: 2, nodes: 2 } } }, { topology: '2x TP8', gpus: 16 }],
  [{ roles: { agg: { gpus: 4, args: { 'tensor-parallel-size': 4 } } } }, { topology: 'TP4', gpus: 4 }],
  [{ roles: { agg: { args: { 'speculative-algorithm': 'EAGLE' } } } }, { speculation: 'mtp' }],
])('labels follow the raw recipe fields %j', async (fields, expected) => {
  expect(recordsOf(await collect([srtctlRun(sandbox(), only(base.srt(fields)))]))).toMatchObject([expected]);
});

test.each<[Benchmark, object]>([
  [base.srt({ frontend: { type: 'dynamo' } }), { framework: 'dynamo-sglang' }],
  [base.srt({ engine: { type: 'vllm' } }), { framework: 'vllm' }],
  [base.jobEnv({ PRECISION: 'highest' }).secrets('IMAGE'), { precision: 'fp8', image: 'sglang:v1' }],
])('a result is filed under what ran: %#', async (benchmark, expected) => {
  const { points } = await collect([srtctlRun(sandbox(), only(benchmark))]);
  expect(points[0].aggregate).toMatchObject(expected);
});

describe('a setting that would falsify a label', () => {
  const errorsOf = (benchmark: Benchmark) =>
    renderAllocation(only(benchmark)).findings.filter(({ severity }) => severity === 'error');
  const scored = base.eval('gsm8k', { afterThroughput: true });

  test.each<[string, Benchmark]>([
    ['client.env sets PREFILL_GPUS to 16', base.client({ env: { PREFILL_GPUS: 16 } })],
    ['client.env sets TP to 4', base.client({ env: { TP: 4 } })],
    ['client.env sets IMAGE', base.client({ env: { IMAGE: 'other:1' } })],
    ['client.env sets PP_SIZE', base.client({ env: { PP_SIZE: 2 } })],
    ['client.env sets DECODE_DP_SIZE', disagg.conc(4).client({ env: { DECODE_DP_SIZE: 2 } })],
    ['client.env sets KV_P2P_TRANSFER', base.client({ env: { KV_P2P_TRANSFER: 'nixl' } })],
    ['client.env sets RECIPE_FINGERPRINT', base.client({ env: { RECIPE_FINGERPRINT: 'a' } })],
    ['client.env sets STAGE_IDS', base.client({ env: { STAGE_IDS: 'a' } })],
    ['client.env sets AIPERF_EXPERIMENTAL_FAST', base.agentic().client({ env: { AIPERF_EXPERIMENTAL_FAST: 1 } })],
    ['jobEnv sets PCP_SIZE', base.jobEnv({ PCP_SIZE: 2 })],
    ['srt.benchmark.env sets PREFILL_GPUS', base.srt({ benchmark: { env: { PREFILL_GPUS: 16 } } })],
    ['srt.benchmark.env sets ISL', base.srt({ benchmark: { env: { ISL: 1 } } })],
    ['secrets sets PP_SIZE', base.secrets('PP_SIZE')],
    ['client.env sets TP', scored.custom({ command: 'run.sh', fields: { env: { TP: 4 } } })],
  ])('is refused: %s', (message, benchmark) => {
    expect(errorsOf(benchmark)[0]).toMatchObject({
      code: 'client-override',
      message: expect.stringContaining(message),
    });
  });

  test.each<[string, Benchmark]>([
    ['labels as they are', base.client({ env: { TP: 8, PP_SIZE: 1, IS_MULTINODE: false } })],
    ['a variable that is no label', base.client({ env: { RANDOM_SEED: 3, DRAIN_SECONDS: 5 } })],
    ["a worker's variable", base.env({ TP: 4 })],
    ['a command that labels its own results', base.custom({ command: 'run.sh' }).client({ env: { TP: 4 } })],
    ['raw fields that no label reads', base.srt({ roles: { agg: { critical: true, args: { 'page-size': 2 } } } })],
  ])('is not seen in %s', (_, benchmark) => {
    expect(errorsOf(benchmark)).toEqual([]);
  });

  test('is refused when it files prefill and decode as one node', () => {
    expect(() => only(disagg.conc(4).labels({ multinode: false }))).toThrow(/multinode: false/);
  });
});
