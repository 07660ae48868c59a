import { dep8, tp4 } from 'benchsmith';
import { expect, test } from 'vitest';
import { subjectOf } from '../../../dsl/allocation.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { srtctlRefusal } from '../../../dsl/srt/refusal.js';
import { pair, sglang, trtllm, vllm } from '../checks/support.js';

const halves = sglang.disagg({ prefill: tp4, decode: tp4 });
const dynamo = (settings) => sglang.frontend('dynamo', { dynamo: settings });
const moriio = vllm.disagg(pair).transfer('mori');
const store = sglang.disagg(pair).service('store', { kind: 'mooncake-master' });
const het = { resources: { het_jobs: true } };
const extra = { extraArgs: ['--x'] };

test.each([
  [
    'colocates only decode',
    halves.role('prefill', { nodes: 'colocate' }),
    halves.role('decode', { nodes: 'colocate' }),
  ],
  ['extraArgs', sglang.role('agg', extra), trtllm.role('agg', extra)],
  ['headless', vllm.agg(dep8).flags({ headless: true }), vllm.flags({ headless: true })],
  ['MoRI', moriio.frontend('dynamo'), moriio],
  ['failover', vllm.engine('vllm', { failover: {} }), vllm.engine('vllm', { failover: {} }).frontend('dynamo')],
  [
    'numa_cpu_bind',
    trtllm.engine('trtllm', { numa_memory_bind: 'local' }),
    trtllm.engine('trtllm', { numa_memory_bind: true }),
  ],
  [
    'another benchmark type',
    sglang.custom({ command: 'x', fields: { isl: 1 } }),
    sglang.custom({ type: 'sa-bench', fields: { isl: 1 } }),
  ],
  ['heterogeneous', vllm.disagg(pair).srt(het), sglang.disagg(pair).srt(het)],
  ['one of', dynamo({ version: '1.0.2', commit: 'abc1234' }), dynamo({ version: '1.0.2' })],
  ['fixed commit', dynamo({ commit: 'main' }), dynamo({ commit: 'abc1234' })],
  ['Mooncake', store.transfer('nixl'), store.transfer('mooncake')],
  ['dedicated node', dynamo({ dedicatedInfra: true }).power(), dynamo({}).power()],
  ['listed concurrencies', sglang.custom({ type: 'mmlu' }).power(), sglang.custom({ command: 'x' }).power()],
])('srtctl: %s', (rule, refused, accepted) => {
  expect(srtctlRefusal(subjectOf(resolve(refused)[0]))).toContain(rule);
  expect(srtctlRefusal(subjectOf(resolve(accepted)[0]))).toBeUndefined();
});
