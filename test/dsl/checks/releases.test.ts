import { dep8, dwdp, tep8, tp4, tp8, tp16 } from 'benchsmith';
import { expect, test } from 'vitest';
import { fingerprintOf } from '../../../dsl/inferencex/fingerprint.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import { cases, diagnose, model, mtp, pair, sglang, vllm } from './support.js';

const sglangAt = (tag) => sglang.image(`lmsysorg/sglang:${tag}`);
const vllmAt = (tag) => vllm.image(`vllm/vllm-openai:${tag}`);
const pipelined = { prefill: tp4.pp(2), decode: tp8 };
const draft = { method: 'draft', steps: 2, draftModel: 'org/small' };
const dense = { ...model, dense: true };
const connector = (name, role) => ({ 'kv-transfer-config': { kv_connector: name, kv_role: role } });
const mooncakeOn = (dynamo, prefill) =>
  vllm.disagg({ prefill, decode: tp8 }).transfer('mooncake').frontend('dynamo', { dynamo });

cases(
  [
    'speculation in a pipeline',
    'error speculation-layout',
    sglangAt('v0.5.14-cu130').agg(tp4.pp(2)).speculate(mtp),
    sglangAt('v0.5.14-cu130').speculate(mtp),
  ],
  [
    'speculation in a pipelined prefill, before 0.5.21',
    'error speculation-layout',
    sglangAt('v0.5.20').disagg(pipelined).speculate(mtp),
    sglangAt('v0.5.21').disagg(pipelined).speculate(mtp),
  ],
  [
    'speculation in an aggregated pipeline, without opting in',
    'error speculation-layout',
    sglangAt('v1.0.1').agg(tp4.pp(2)).speculate(mtp),
    sglangAt('v1.0.1').agg(tp4.pp(2)).speculate(mtp).env({ SGLANG_ENABLE_PP_SPEC: 1 }),
  ],
  [
    'speculation in a pipeline, in a build that may be patched or newer',
    'warning speculation-layout',
    ['v0.5.14-pp-spec', 'v0.5.20-20260901'].map((tag, index) =>
      sglangAt(tag).name(`build-${index}`).disagg(pipelined).speculate(mtp),
    ),
    sglangAt('nightly-20261201').disagg(pipelined).speculate(mtp),
  ],
  [
    'a standalone draft with DP',
    'error speculation-layout',
    sglang.agg(dep8).speculate(draft),
    sglang.speculate(draft),
  ],
  [
    'DCP before its flag',
    'error missing-feature',
    sglangAt('v0.5.14-cu130').agg(tp8.dcp(2)),
    sglangAt('v0.5.14-20260701').agg(tp8.dcp(2)),
  ],
  [
    'DWDP before its flag',
    'error missing-feature',
    sglangAt('v0.5.16').disagg({ prefill: dwdp(8), decode: tp8 }),
    sglangAt('v0.5.17').disagg({ prefill: dwdp(8), decode: tp8 }),
  ],
  [
    'DCP before its flag, in a build that may be patched',
    'warning missing-feature',
    sglangAt('v0.5.14-patched').agg(tp8.dcp(2)),
    sglangAt('nightly-20260818').agg(tp8.dcp(2)),
  ],
  ['experts of a dense model', 'error dense-model', vllm.model(dense).agg(tep8), vllm.agg(tep8)],
  [
    "a dense model's replicas on one node",
    'warning dense-model',
    vllm.model(dense).agg(tp8.dpAttention(2)),
    sglang.model(dense).agg(tp8.dpAttention(2)),
  ],
  [
    "a dense model's replicas over nodes",
    'error dense-model',
    vllmAt('v0.27.1').model(dense).agg(tp16.dpAttention(4)),
    vllmAt('v0.27.1').agg(tp16.dpAttention(4)),
  ],
  [
    "a dense model's replicas over nodes, from 0.28",
    'warning dense-model',
    vllmAt('v0.28.0').model(dense).agg(tp16.dpAttention(4)),
    vllmAt('v0.28.0').model(dense).agg(tp4.workers(4)),
  ],
  [
    "one of a dense model's replicas to a node, behind a router",
    'error dense-model',
    vllmAt('v0.35.0').model(dense).agg(tp16.dpAttention(2)).frontend('vllm-router'),
    vllmAt('v0.35.0').model(dense).agg(tp8.workers(2)),
  ],
  [
    'NIXL as kv_both in a pipeline',
    'error transfer-layout',
    vllmAt('v0.35.0').disagg(pipelined).flags(connector('NixlConnector', 'kv_both')),
    vllmAt('v0.34.0').disagg(pipelined).flags(connector('NixlConnector', 'kv_both')),
  ],
  [
    'NIXL with PCP on decode',
    'error transfer-layout',
    vllmAt('v0.29.0').disagg({ prefill: tp8, decode: tp4.pcp(2) }),
    vllmAt('v0.29.0').disagg({ prefill: tp4.pcp(2), decode: tp8 }),
  ],
  [
    "Mooncake from prefill's replicas under Dynamo",
    'error transfer-layout',
    mooncakeOn({ version: '1.6.1' }, dep8),
    mooncakeOn({ version: '1.6.1' }, tp8),
  ],
  [
    "the same under the image's own Dynamo",
    'warning transfer-layout',
    mooncakeOn({ install: false }, dep8),
    mooncakeOn({ install: false }, dep8).transfer('nixl'),
  ],
  [
    'Mooncake before Dynamo speaks its protocol',
    'error dynamo-release',
    mooncakeOn({ version: '1.2.1' }, tp8),
    mooncakeOn({ version: '1.3.1' }, tp8),
  ],
  [
    'two connectors',
    'error kv-mismatch',
    vllm.disagg(pair).role('decode', { flags: connector('MooncakeConnector', 'kv_consumer') }),
    vllm.disagg(pair).role('decode', { flags: connector('NixlConnector', 'kv_consumer') }),
  ],
  [
    'two Mooncake producers',
    'error kv-mismatch',
    vllm.disagg(pair).flags(connector('MooncakeConnector', 'kv_producer')),
    vllm.disagg(pair).flags(connector('MooncakeConnector', 'kv_both')),
  ],
  [
    'a port that each worker is given',
    'warning placed-variable',
    vllm.disagg(pair).env({ VLLM_NIXL_SIDE_CHANNEL_PORT: 5600 }),
    vllm.disagg(pair).transfer('mooncake').env({ VLLM_MOONCAKE_BOOTSTRAP_PORT: 5400 }),
  ],
);

test('a flag that the layout needs is blamed on the layout, with no advice on spelling', () => {
  const errors = diagnose(sglangAt('v0.5.14').agg(tp8.dcp(2))).filter(({ severity }) => severity === 'error');
  expect(errors.map(({ message }) => message)).toEqual([
    "agg's layout needs the flag dcp-size, which sglang 0.5.14 lacks, so the engine will not start. " +
      'It was added in 0.5.15. Use an image that has it, or another layout.',
  ]);
});

test('so is one that the speculation needs', () => {
  const benchmark = sglangAt('v0.5.12').speculate({ method: 'dspark', steps: 2, draftModel: 'org/small' });
  expect(diagnose(benchmark)).toContainEqual(
    expect.objectContaining({ severity: 'error', message: expect.stringContaining("agg's speculation needs") }),
  );
});

test('saying that a model is dense leaves its fingerprint alone', () => {
  expect(fingerprintOf(resolve(vllm.model(dense))[0])).toBe(fingerprintOf(resolve(vllm)[0]));
});
