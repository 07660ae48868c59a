import { join } from 'node:path';
import { range } from 'benchsmith';
import { describe, expect, it } from 'vitest';
import { sum } from '../../dsl/data.js';
import { checkPlan, resolvePlan } from '../../dsl/plan.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { readYamlFile } from '../../dsl/srt/yaml/read-yaml.js';
import flagship from '../../recipes/dsv4-mi355x.js';
import quickstart from '../../recipes/quickstart.js';
import { referenceData } from '../support/requirements.js';

const allocations = flagship.flatMap((benchmark) => resolve(benchmark));
const throughput = allocations.filter(({ stages }) => stages[0].kind === 'fixedSeq');

function outline({
  stages: [stage],
  deployment: {
    roles: [prefill, decode],
  },
}) {
  const both = (flag) => `${prefill.flags[flag]}/${decode.flags[flag]}`;
  const threshold = decode.env.SGLANG_MORI_DISPATCH_INTER_KERNEL_SWITCH_THRESHOLD;
  const steps = decode.flags['speculative-num-steps'] ?? 0;
  return `${stage.suite ?? 'bench'} ${stage.conc} cap ${both('max-running-requests')} switch ${threshold} steps ${steps} context ${both('context-length')}`;
}

it('is six throughput jobs and four evals, each with its own cap and threshold', () => {
  const family = (tpSteps, depSteps) => [
    `bench 1,2,4,8,16,32,64,128 cap 128/128 switch 4096 steps ${tpSteps} context 9217/9217`,
    `gsm8k 128 cap 128/128 switch 4096 steps ${tpSteps} context 9472/9472`,
    `bench 256 cap 256/256 switch 64 steps ${depSteps} context 9217/9217`,
    `bench 512 cap 512/512 switch 128 steps ${depSteps} context 9217/9217`,
    `gsm8k 512 cap 512/512 switch 128 steps ${depSteps} context 9472/9472`,
  ];
  expect(allocations.map(outline)).toEqual([...family(0, 0), ...family(2, 1)]);
});

it('sends 20,472 requests, with the chat encoding under MTP only', () => {
  const prompts = throughput.flatMap(({ stages: [stage] }) =>
    stage.conc.map((conc) => Math.max(conc * stage.promptsPerConc, stage.minPrompts)),
  );
  expect([prompts.length, sum(prompts)]).toEqual([20, 20_472]);
  expect(
    throughput.map(({ stages, deployment }) => [stages[0].chatTemplate, deployment.roles[0].image.match(/v[\d.]+/)[0]]),
  ).toEqual([...Array(3).fill([false, 'v0.5.14']), ...Array(3).fill([true, 'v0.5.15'])]);
});

it('keeps fake expert routing out of evals', () => {
  const faking = allocations.filter(({ deployment }) =>
    deployment.roles.some(({ flags }) => flags['ep-dispatch-algorithm']),
  );
  expect(faking.map(({ stages }) => stages[0].kind)).toEqual(Array(4).fill('fixedSeq'));
});

it('waives its tight context, which is an error at range ratio 1', () => {
  const tight = (benchmark) =>
    checkPlan(resolvePlan([{ benchmark, source: 'r.ts' }])).diagnostics.find(({ code }) => code === 'tight-context');
  expect(tight(flagship[2])).toMatchObject({ severity: 'warning', waived: expect.stringContaining('hardware') });
  expect(tight(flagship[2].fixedSeq(8192, 1024, { rangeRatio: 1 }))).toMatchObject({
    severity: 'error',
    waived: undefined,
  });
});

it("gives the README's chain two throughput jobs and one eval", () => {
  expect(resolve(quickstart).map(outline)).toEqual([
    'bench 256 cap 256/256 switch 64 steps 0 context 9217/9217',
    'bench 512 cap 512/512 switch 128 steps 0 context 9217/9217',
    'gsm8k 512 cap 512/512 switch 128 steps 0 context 9472/9472',
  ]);
});

const drafts = referenceData('inferencex/dsv4-drafts');

describe.skipIf(!drafts)("against InferenceX's drafts of the same recipes", () => {
  const isSet = (value) => value !== undefined && value !== false && value !== null;
  const set = (settings) => Object.fromEntries(Object.entries(settings).filter(([, value]) => isSet(value)));

  it.each(throughput)('$name differs only by the later corrections', ({ deployment, labels, stages: [{ conc }] }) => {
    const wide = deployment.roles[1].layout.dp > 1;
    const file = `disagg-1p1d-${wide ? 'dep8' : 'tp8'}-${labels.specDecoding === 'mtp' ? 'mtp' : 'stp'}.yaml`;
    const { backend } = readYamlFile(join(drafts, file)).value;
    for (const { name, flags, env } of deployment.roles) {
      const isDecode = name === 'decode';
      expect(set(flags)).toEqual(
        set({
          ...backend.sglang_config[name],
          'context-length': 9217,
          'max-running-requests': conc.at(-1),
          'disaggregation-ib-device': range(1, 8)
            .map((nic) => `rdma${nic - 1}`)
            .join(','),
          'load-balance-method': 'round_robin',
          'decode-log-interval': 100,
          'enable-metrics': false,
          'enable-cache-report': false,
          'enable-prefill-delayer': false,
          ...(isDecode && { 'chunked-prefill-size': null, 'cuda-graph-bs': range(1, 128) }),
        }),
      );
      expect(env).toEqual(
        set({
          ...backend[`${name}_environment`],
          SGLANG_DISAGGREGATION_FORCE_QUERY_PREFILL_DP_RANK: null,
          ...(isDecode && { SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK: '128' }),
          ...(isDecode && wide && { SGLANG_MORI_DISPATCH_INTER_KERNEL_SWITCH_THRESHOLD: String(conc[0] / 4) }),
        }),
      );
    }
  });
});
