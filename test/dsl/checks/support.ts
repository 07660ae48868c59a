import { cluster, defineCluster, defineModel, tp8 } from 'benchsmith';
import { expect, test } from 'vitest';
import { checkPlan, resolvePlan } from '../../../dsl/plan.js';

const lab = defineCluster({ name: 'lab', gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 } });
export const model = defineModel({ id: 'org/model', prefix: 'm', precision: 'fp8', attentionHeads: 96 });

export const on = (engine, image, site = {}) =>
  cluster(lab, site).model(model).engine(engine).image(image).agg(tp8).fixedSeq(8192, 1024).conc(64);

/** Sound benchmarks, for each case to spoil in one way. */
export const sglang = on('sglang', 'lmsysorg/sglang:v0.5.16-cu130');
export const vllm = on('vllm', 'vllm/vllm-openai:v0.25.1');
export const trtllm = on('trtllm', 'nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18');
export const pair = { prefill: tp8, decode: tp8 };
export const mtp = { method: 'mtp', steps: 2 };

export function diagnose(benchmarks, catalogues = []) {
  const entries = [benchmarks].flat().map((benchmark) => ({ benchmark, source: 'recipes/case.ts' }));
  return checkPlan(resolvePlan(entries), catalogues).diagnostics;
}

/** Each distinct error and unwaived warning, as `severity code`. */
export function verdicts(benchmarks) {
  const raised = diagnose(benchmarks).filter(({ severity, waived }) => severity !== 'note' && !waived);
  return [...new Set(raised.map(({ severity, code }) => `${severity} ${code}`))];
}

/** Each case is [what is wrong, the only verdict, a benchmark that draws it, a near miss that draws none]. */
export function cases(...rows) {
  test.each(rows)('%s: %s', (_, verdict, faulty, nearMiss) => {
    expect(verdicts(faulty)).toEqual([verdict]);
    expect(verdicts(nearMiss)).toEqual([]);
  });
}
