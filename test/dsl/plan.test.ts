import { cluster, tp8 } from 'benchsmith';
import { describe, expect, it } from 'vitest';
import { checkPlan, resolvePlan } from '../../dsl/plan.js';

const served = (site = {}) => cluster('mi355x', site).agg(tp8).fixedSeq(1024, 1024).conc(4);
const agg = served();
const disagg = (benchmark) => benchmark.disagg({ prefill: tp8, decode: tp8 });
const uncontained = served({ containers: 'none' });
const diagnosticsOf = (benchmarks, code) =>
  checkPlan(resolvePlan(benchmarks.map((benchmark) => ({ benchmark, source: 'r.ts' })))).diagnostics.filter(
    (diagnostic) => diagnostic.code === code,
  );
const unused = (...benchmarks) => diagnosticsOf(benchmarks, 'unused-call');

describe('a call that changes nothing', () => {
  it.each([
    ['no decode role, only agg', agg.flags('decode', { x: 1 })],
    ['no agg role, only prefill and decode', disagg(agg).role('agg', { nodes: 2 })],
    ['transfer no KV cache', agg.transfer('nixl')],
    ['nothing is mounted', uncontained.mount('/a', '/b')],
    ['in place of this image', uncontained.image('i:1')],
    ['in place of this image', uncontained.client({ image: 'i:1' })],
    ['No frontend runs to take the flags', agg.frontend('none', { flags: { policy: 'random' } })],
    ['no use for dynamo', disagg(agg).frontend('sglang-router', { dynamo: { version: '1.0.1' } })],
    ['no tight-contxt warning', agg.waive('tight-contxt', 'fine')],
    ['only a warning can be waived', agg.context(8).waive('context-too-short', 'fine')],
  ])('draws a warning: %s', (words, benchmark) => {
    expect(unused(benchmark)).toMatchObject([
      { severity: 'warning', message: expect.stringContaining(words), place: { file: import.meta.filename } },
    ]);
  });

  it('is fine in a preset, or where another fork or application uses it', () => {
    const tuned = (benchmark) => benchmark.env('decode', { A: 1 }).transfer('mori');
    const base = tuned(agg);
    expect(unused(uncontained)).toEqual([]);
    expect(unused(base, disagg(base))).toEqual([]);
    expect(unused(tuned(agg), tuned(disagg(agg)))).toEqual([]);
    expect(unused(base, disagg(agg).transfer('mori'))).toHaveLength(2);
  });

  it('can be waived, and a waiver that is needed is not one', () => {
    expect(unused(agg.transfer('nixl').waive('unused-call', 'soon'))).toMatchObject([{ waived: 'soon' }]);
    expect(unused(agg.image('i:latest').waive('mutable-image', 'rebuilt by us'))).toEqual([]);
  });
});

it("refuses a name that would replace the cluster's srtslurm.yaml", () => {
  expect(diagnosticsOf([agg.name('SrtSlurm')], 'duplicate-name')).toHaveLength(1);
});
