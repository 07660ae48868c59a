import { cluster, defineCluster, defineModel, tp8 } from 'benchsmith';
import { expect, test } from 'vitest';
import { identityOf } from '../../../dsl/identity.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { renderAllocation } from '../../../generators/index.js';

const site = defineCluster({
  name: 'lab',
  gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 },
  hardware: { other: { gpu: { type: 'mi355x', vendor: 'amd', perNode: 8 } } },
});
const model = defineModel({ id: 'lab/model', prefix: 'lab', precision: 'fp8' });
const on = (paths = {}) => cluster(site, { paths }).model(model).image('a:1').fixedSeq(100, 10).conc(1);
const kept = { compileCache: '/kept' };

test('a folder for compile caches changes neither the identity nor the recipe, and a note says the latter', () => {
  const [plain, cached] = [{}, kept].map((paths) => resolve(on(paths).engine('sglang').agg(tp8))[0]!);
  expect(identityOf(cached!, cached!.stages[0]!).id).toBe(identityOf(plain!, plain!.stages[0]!).id);
  const [before, after] = [renderAllocation(plain!), renderAllocation(cached!)];
  expect(before.files[0]!.text).not.toContain('caches');
  expect(after.files[1]).toEqual(before.files[1]);
  expect([before.findings, after.findings]).toMatchObject([[], [{ code: 'uncached-recipe', severity: 'note' }]]);
});

test("each role has its own GPU's key and caches", () => {
  const benchmark = on(kept)
    .engine('sglang')
    .disagg({ prefill: tp8, decode: tp8 })
    .role('decode', { hardware: 'other' });
  const [, prefill, decode] = renderAllocation(resolve(benchmark)[0]!).files[0]!.text.split('restore_caches');
  expect(prefill).toMatch(/sglang-h200-x86_64 --nodes 0.*CUDA_CACHE_PATH/s);
  expect(prefill).not.toContain('AITER');
  expect(decode).toMatch(/sglang-mi355x-x86_64 --nodes 1.*AITER_JIT_DIR/s);
});

test('a job knows when a second measurement would find its prompts cached', () => {
  const replay = on(kept)
    .engine('vllm')
    .agg(tp8)
    .agentic({ traces: { file: '/traces.jsonl' } });
  const scripts = [replay, replay.env({ VLLM_SERVER_DEV_MODE: 1 })].map(
    (each) => renderAllocation(resolve(each)[0]!).files[0]!.text,
  );
  expect(scripts.map((text) => text.includes('prompts_stay_cached'))).toEqual([true, false]);
});
