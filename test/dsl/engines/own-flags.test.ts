import { cluster, dwdp, models, tp } from 'benchsmith';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { subjectOf } from '../../../dsl/allocation.js';
import { engines } from '../../../dsl/engines/index.js';
import { historyOf } from '../../../dsl/flags/history.js';
import { resolvePlan } from '../../../dsl/plan.js';

const images = {
  sglang: historyOf('sglang').releases.map((release) => `lmsysorg/sglang:v${release}`),
  vllm: historyOf('vllm').releases.map((release) => `vllm/vllm-openai:v${release}`),
  trtllm: ['nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18'],
};
const offloads = { sglang: ['hicache'], vllm: ['vllm-simple', 'native', 'lmcache', 'mooncake'], trtllm: ['native'] };

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const layout = fc
  .tuple(
    fc.constantFrom(4, 8, 16),
    fc.boolean(),
    fc.constantFrom(
      (each) => each,
      (each) => each.dpAttention(),
      (each) => each.dpAttention(2),
      (each) => each.pp(2),
      (each) => each.dcp(2),
      (each) => each.pcp(2),
      () => tp(1).pcp(8),
      () => dwdp(8),
    ),
  )
  .map(([ranks, hasEp, change]) => change(tp(ranks).ep(hasEp ? ranks : 1)));
const speculation = fc.record({
  method: fc.constantFrom('mtp', 'eagle3', 'dspark', 'draft'),
  steps: fc.integer({ min: 1, max: 7 }),
  draftModel: fc.constant('org/draft'),
  simulateAcceptance: fc.constantFrom(false, false, true),
});

const benchmarkOn = (engine) =>
  fc
    .record({
      site: fc.constantFrom('h200', 'b300', 'gb200', 'mi355x'),
      model: fc.constantFrom(...Object.keys(models), 'dsv4', 'dsv4-0813'),
      image: fc.constantFrom(...images[engine]),
      layouts: fc.array(layout, { minLength: 1, maxLength: 2 }),
      speculation: maybe(speculation),
      transfer: maybe(fc.constantFrom('nixl', 'mooncake')),
      offload: maybe(fc.constantFrom(...offloads[engine])),
      isReplay: fc.boolean(),
    })
    .map(({ site, model, image, layouts: [prefill, decode], speculation, transfer, offload, isReplay }) => {
      let benchmark = cluster(site).model(model).engine(engine).image(image).conc(64);
      benchmark = decode ? benchmark.disagg({ prefill, decode }) : benchmark.agg(prefill);
      benchmark = isReplay ? benchmark.agentic() : benchmark.fixedSeq(8192, 1024);
      if (speculation) benchmark = benchmark.speculate(speculation);
      if (transfer) benchmark = benchmark.transfer(transfer);
      return offload ? benchmark.offload({ backend: offload, utilization: 0.5 }) : benchmark;
    });

/** Where a refusal may point when no flag was set by hand: at a call that asks for what the engine cannot do. */
const calls = ['agg', 'disagg', 'speculate'];

function isOurs({ code, at }) {
  // A conflict between flags is ours to avoid, unless it is the layout itself that cannot be.
  if (code === 'flag-conflict') return !['agg', 'disagg'].includes(at);
  // A release whose own defaults fail on a GPU is the fault of the chosen image.
  if (code === 'gpu-generation' && at === 'image') return false;
  // The mi355x preset turns metrics off, as InferenceX does. That draws a warning from us, and no refusal.
  return !calls.includes(at) && !['transfer-layout', 'no-metrics'].includes(code);
}

test.each(Object.keys(images))("the builder's calls write no flag that %s refuses", (engine) => {
  let sound = 0;
  fc.assert(
    fc.property(benchmarkOn(engine), (benchmark) => {
      const { allocations } = resolvePlan([{ benchmark, source: 'recipes/case.ts' }]);
      for (const subject of allocations.map(subjectOf)) {
        const findings = engines[engine].checks.layout.flatMap((check) => [...check(subject)]);
        expect(findings.filter(isOurs)).toEqual([]);
        if (findings.length === 0) sound++;
      }
    }),
    { seed: 16, numRuns: 400 },
  );
  expect(sound).toBeGreaterThan(60);
});
