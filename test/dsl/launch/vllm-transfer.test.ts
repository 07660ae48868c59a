import { describe, expect, test } from 'vitest';
import { type Benchmark, dep4, dep8, dep16, tp2, tp4, tp8, tp16 } from '../../../dsl/index.js';
import { Unsupported } from '../../../dsl/problem.js';
import { recipeOf } from '../../../generators/recipe/recipe.js';
import { importFiles, schema2 } from '../../importer/support.js';
import { allocationOf, launched, serving } from '../../support/deployments.js';

const vllm = (...layouts: Parameters<typeof serving>[1]) => serving('vllm', layouts);
const mooncake = (...layouts: Parameters<typeof serving>[1]) => vllm(...layouts).transfer('mooncake');
const recipe = (benchmark: Benchmark) => recipeOf(allocationOf(benchmark));
const port = 'VLLM_MOONCAKE_BOOTSTRAP_PORT';
const config = { kv_connector: 'MooncakeConnector', kv_role: 'kv_both' };

describe('Mooncake', () => {
  const pair = vllm(tp8, tp8);
  const wrapped = { kv_connector: 'MultiConnector', kv_connector_extra_config: { connectors: [config] } };

  test.each([
    ['.transfer()', pair.transfer('mooncake')],
    ['.transfer() with offload', pair.transfer('mooncake').offload({ backend: 'native', utilization: 0.5 })],
    ['an object', pair.flags({ 'kv-transfer-config': config })],
    ['JSON', pair.flags({ kv_transfer_config: JSON.stringify(config) })],
    ['dotted keys', pair.flags({ 'kv-transfer-config.kv_connector': 'MooncakeConnector' })],
    ['a MultiConnector', pair.flags({ 'kv-transfer-config': wrapped })],
    ["the role's connector", pair.flags({ connector: config })],
    ["the engine's connector", pair.engine('vllm', { connector: JSON.stringify(config) })],
  ])('chosen by %s, router and worker agree on protocol and port', (_, benchmark) => {
    const { prefill_w0, frontend } = launched(benchmark).processes;
    expect(frontend!.command).toMatch(/--prefill http:..<address 0>:6100 5400 .* --kv-connector mooncake/);
    expect(prefill_w0).toMatchObject({ env: { [port]: '5400' }, ports: [6100, 5400] });
    expect(prefill_w0!.command).not.toContain('Nixl');
    expect(recipe(benchmark)).toMatchObject({
      frontend: { args: { 'kv-connector': 'mooncake' } },
      roles: { prefill: { env: { [port]: '5400' } } },
    });
  });

  test("Mooncake's store beside NIXL is not a Mooncake transfer", () => {
    const { prefill_w0, frontend } = launched(pair.offload({ backend: 'mooncake', utilization: 0.5 })).processes;
    expect(frontend!.command).not.toContain('--kv-connector');
    expect(prefill_w0!.env).not.toHaveProperty(port);
  });

  test('workers on one node each have a port, which no recipe can give them', () => {
    const benchmark = mooncake(tp4.workers(2), tp8);
    const { prefill_w1, decode_w0, frontend } = launched(benchmark).processes;
    expect(prefill_w1).toMatchObject({ env: { [port]: '5401' }, ports: [6132, 5401] });
    expect(frontend!.command).toContain('--prefill http://<address 0>:6132 5401');
    expect(decode_w0!.ports).toEqual([6100]);
    expect(() => recipe(benchmark)).toThrow(Unsupported);
    expect(() => recipe(benchmark.frontend('dynamo'))).toThrow('same bootstrap port');
  });

  test("every node of a worker registers at its leader's server", () => {
    const { prefill_w1_n0, prefill_w1_n1 } = launched(mooncake(tp16.workers(2), tp8)).processes;
    const env = { [port]: '5402', VLLM_DP_MASTER_IP: '<address 2>' };
    expect([prefill_w1_n0, prefill_w1_n1]).toMatchObject([{ env }, { env }]);
    expect([prefill_w1_n0!.ports.includes(5402), prefill_w1_n1!.ports]).toEqual([true, []]);
  });

  test("under Dynamo, prefill's server has an address that decode can reach", () => {
    const benchmark = mooncake(tp8.workers(2), tp8).frontend('dynamo');
    expect(launched(benchmark).processes.prefill_w1!.env.VLLM_DP_MASTER_IP).toBe('<address 1>');
    expect(recipe(benchmark).roles.prefill.env.VLLM_DP_MASTER_IP).toBe('{node}');
  });

  test("the user's own port reaches the router, or is refused", () => {
    const own = mooncake(tp8, tp8).jobEnv({ [port]: 9100 });
    const { prefill_w0, frontend } = launched(own).processes;
    expect(prefill_w0).toMatchObject({ env: { [port]: '9100' }, ports: [6100, 9100] });
    expect(frontend!.command).toContain(':6100 9100');
    expect(() => recipe(own)).toThrow('bootstrap port is 5400');
    expect(() => launched(mooncake(tp4.workers(2), tp8).env({ [port]: 9100 }))).toThrow('both bind port 9100');
    expect(() => launched(own.jobEnv({ [port]: 'any' }))).toThrow('not a port');
  });

  test('the router chooses among the replicas on each node of a prefill worker', () => {
    const benchmark = mooncake(dep16, dep8);
    const { prefill_w0_n1, frontend } = launched(benchmark).processes;
    expect(prefill_w0_n1!.ports).toEqual([6100, 5400]);
    expect(frontend!.command).toContain('--prefill http://<address 1>:6100 5400');
    expect(frontend!.command).toContain('--intra-node-data-parallel-size 8');
    expect(() => recipe(benchmark)).toThrow('only if no worker spans nodes');
    expect(() => launched(mooncake(dep4, dep16))).toThrow('decode has 8');
    const flags = { 'intra-node-data-parallel-size': 1 };
    expect(() => launched(benchmark.frontend('vllm-router', { flags }))).toThrow('Leave that flag out');
  });

  test("a recipe cannot give an older vLLM's followers their leader's address", () => {
    const on = (tag: string) => recipe(mooncake(tp16, tp8).image(`vllm/vllm-openai:${tag}`));
    expect(() => on('v0.23.0')).toThrow("leader's address");
    expect(on('v0.24.0').roles.prefill.env[port]).toBe('5400');
  });

  test("the router's own kv-connector must be the workers'", () => {
    const flags = { kv_connector: 'mooncake' };
    const { command } = launched(mooncake(tp8, tp8).frontend('vllm-router', { flags })).processes.frontend!;
    expect(command.match(/--kv-connector/g)).toHaveLength(1);
    for (const target of [launched, recipe])
      expect(() => target(pair.frontend('vllm-router', { flags }))).toThrow('the workers use nixl');
  });
});

describe('NIXL', () => {
  test('prefill produces and decode consumes', () => {
    const { prefill_w0, decode_w0 } = launched(vllm(tp4.pp(2), tp8).transfer('nixl')).processes;
    expect(prefill_w0!.command).toContain('{"kv_connector":"NixlConnector","kv_role":"kv_producer"}');
    expect(decode_w0!.command).toContain('{"kv_connector":"NixlConnector","kv_role":"kv_consumer"}');
  });

  test('a pipelined prefill produces by default too', () => {
    const producer = '{"kv_connector":"NixlConnector","kv_role":"kv_producer"}';
    expect(launched(vllm(tp4.pp(2), tp8)).processes.prefill_w0!.command).toContain(producer);
    expect(recipe(vllm(tp4.pcp(2), tp8)).roles.prefill.args.connector).toBe(producer);
    expect(recipe(vllm(tp8, tp8)).roles.prefill.args).not.toHaveProperty('connector');
  });

  test("each replica's side channel is among the ports of its node", () => {
    const { prefill_w1, decode_w0_n1 } = launched(vllm(dep4.workers(2), dep16)).processes;
    expect(prefill_w1!.ports).toEqual([6132, 5404, 5405, 5406, 5407]);
    expect(decode_w0_n1!.ports).toEqual([6100, 5416, 5417, 5418, 5419, 5420, 5421, 5422, 5423]);
  });
});

test('VLLM_PORT is set only where one engine looks for ports from it', () => {
  const portOf = (benchmark: Benchmark) => launched(benchmark).processes.agg_w0!.env.VLLM_PORT;
  expect([vllm(tp4), vllm(dep4), vllm(dep4.workers(2))].map(portOf)).toEqual(['20000', undefined, undefined]);
});

test("a dense model's replicas get no recipe, since srtctl always sets VLLM_PORT", () => {
  const replicas = vllm(tp2.dpAttention(2));
  const dense = replicas.model({ id: 'org/m', prefix: 'm', precision: 'fp8', dense: true });
  expect(() => recipe(dense)).toThrow('VLLM_PORT');
  expect(recipe(replicas).roles.agg.gpus).toBe(2);
});

test('MoRI has a port of each kind for each GPU, and needs vllm-router', () => {
  const mori = vllm(tp2, tp2).transfer('mori');
  expect(launched(mori).processes.decode_w0!.ports).toEqual([6100, 26002, 26003, 27002, 27003]);
  expect(() => launched(mori.frontend('dynamo'))).toThrow('register with vllm-router');
});

test.each([
  ['vllm/vllm-openai:v0.19.0', false],
  ['vllm/vllm-openai:v0.10.1.1', false],
  ['nvcr.io/nvidia/ai-dynamo/vllm-runtime:1.3.1', false],
  ['nvcr.io/nvidia/ai-dynamo/vllm-runtime:1.2.1-cuda13', false],
  ['old', false],
  ['nvcr.io/nvidia/ai-dynamo/vllm-runtime:1.4.2', true],
  ['vllm/vllm-openai:v0.24.0', true],
  ['vllm/vllm-openai:v0.100.0', true],
])('%s is given --device-ids: %s', (image, isGiven) => {
  const site = { imageAliases: { old: 'vllm/vllm-openai:v0.21.0' } };
  const { command, gpuMask } = launched(serving('vllm', [tp4], site).image(image)).processes.agg_w0!;
  expect([command.includes('--device-ids'), gpuMask === undefined]).toEqual([isGiven, isGiven]);
});

test('a recipe that lacks the Mooncake settings imports as it is, and gains them when it is generated', async () => {
  const args = { 'tensor-parallel-size': 8, 'kv-transfer-config': JSON.stringify(config) };
  const role = { nodes: 1, workers: 1, gpus: 8, args };
  const given = schema2({ roles: { agg: undefined, prefill: role, decode: role }, frontend: { type: 'vllm-router' } });
  const { diagnostics, allocations } = await importFiles({ 'a.yaml': given });
  expect(diagnostics).toEqual([]);
  expect(recipeOf(allocations[0]).frontend.args).toEqual({ 'kv-connector': 'mooncake' });
});
