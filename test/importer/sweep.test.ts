import { expect, it } from 'vitest';
import { importFiles, legacy, schema2 } from './support.js';

const aggregated = (flags, sweep) => ({
  name: 'demo',
  model: { path: 'hf:Qwen/Qwen3-32B', container: 'lmsysorg/sglang:v0.5.12', precision: 'bf16' },
  resources: { gpu_type: 'h200', gpus_per_node: 8, agg_nodes: 1, agg_workers: 1 },
  backend: { sglang_config: { aggregated: flags } },
  benchmark: { type: 'sa-bench', isl: 1024, osl: 1024, concurrencies: [8] },
  sweep,
});

/** With no diagnostic, every benchmark generates what its recipe says. */
async function imported(recipe, count: number) {
  const result = await importFiles({ 'a.yaml': recipe });
  expect(result.diagnostics).toEqual([]);
  expect(result.allocations).toHaveLength(count);
  return { ...result, loops: result.source.match(/\.vary\(/g)?.length ?? 0 };
}

it('keeps a sweep as one loop over numbers', async () => {
  const recipe = aggregated({ 'tp-size': '{t}', 'mem-fraction-static': '{m}' }, { t: [2, 4, 8], m: [0.7, 0.8, 0.9] });
  const { calls, loops, allocations } = await imported(recipe, 9);
  expect(loops).toBe(1);
  expect(calls).toContain('.vary({ t: [2, 4, 8], m: [0.7, 0.8, 0.9] }, (benchmark, { t, m }) =>');
  expect(calls).toContain("benchmark.agg(tp(t)).flags({ 'mem-fraction-static': m }).conc([8])");
  expect(calls).not.toContain('tp-size');
  expect(allocations[1]).toMatchObject({
    name: 'demo-h200-1k1k-t2-m0.8',
    axes: { t: 2, m: 0.8 },
    deployment: { roles: [{ gpus: 8, flags: { 'mem-fraction-static': 0.8 } }] },
  });
});

it('varies workers, lengths, lists, switches and parts of text', async () => {
  const recipe = legacy({
    resources: { decode_nodes: '{w}', decode_workers: '{w}' },
    backend: { decode_environment: { A: '{w}', B: '`${w}`\\' }, sglang_config: { prefill: { x: '{on}' } } },
    benchmark: { isl: '{isl}', concurrencies: '{c}' },
    sweep: { w: [1, 2], isl: [1024, 8192], c: [[4, 8], [16]], on: [true, false] },
  });
  const { calls, loops, allocations } = await imported(recipe, 16);
  expect(loops).toBe(1);
  expect(calls).toMatch(/dep8\.workers\(w\).*'True' : 'False'.*\.fixedSeq\(isl, 1024\) ?\.conc\(c\)/);
  expect(allocations.at(-1).deployment.roles[1].env).toMatchObject({ A: '2', B: '`$2`\\' });
});

it("gives a variable to an axis that has a function's name, or no variable's", async () => {
  const args = { 'tensor-parallel-size': '{tp}', 'max-num-seqs': '{max-seqs}' };
  const recipe = schema2({ roles: { agg: { gpus: '{tp}', args } }, sweep: { tp: [1, 2], 'max-seqs': [8, 16] } });
  const { calls } = await imported(recipe, 4);
  expect(calls).toContain(".agg(tp(tpValue)).flags({ 'max-num-seqs': max_seqs })");
});

it('makes several loops where the values call for different settings or modules', async () => {
  const flags = { 'tp-size': 8, 'dp-size': '{dp}', 'enable-dp-attention': true, 'page-size': '{page}' };
  expect((await imported(aggregated(flags, { dp: [1, 2, 4], page: [1, 64] }), 6)).loops).toBe(2);
  const twoGpus = schema2({ resources: { gpu_type: '{gpu}' }, sweep: { gpu: ['h200', 'b200'] } });
  expect((await imported(twoGpus, 2)).imported.modules.size).toBe(4);
});

it('unrolls a sweep that .vary() would refuse', async () => {
  expect((await imported(aggregated({ 'tp-size': 8, x: '{1st}' }, { '1st': [1, 2] }), 2)).loops).toBe(0);
});
