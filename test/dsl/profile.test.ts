import { describe, expect, test } from 'vitest';
import { identityOf, serverDifferences } from '../../dsl/identity.js';
import { type Benchmark, shareServers, tp8 } from '../../dsl/index.js';
import { fingerprintOf } from '../../dsl/inferencex/fingerprint.js';
import { rowsOf } from '../../dsl/inferencex/rows.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { isProfile } from '../../dsl/schema/stage.js';
import { fragmentOf } from '../../generators/inferencex/fragment.js';
import { recipeOf } from '../../generators/recipe/recipe.js';
import { allocationOf, launched, serving } from '../support/deployments.js';

const [sglang, vllm] = [serving('sglang', [tp8]), serving('vllm', [tp8])];
const sized = sglang.flags({ 'max-running-requests': ({ conc }) => conc });
const search = { conc: [1, 64], meet: { ttftMs: { p50: 100 } } } as const;

/** Each job's stages, as their parts or kinds with their concurrencies. */
const jobsOf = (benchmark: Benchmark) =>
  resolve(benchmark).map(({ stages }) =>
    stages.map((stage) => `${('part' in stage && stage.part) || stage.kind} ${stage.conc.join()}`).join('; '),
  );

describe('.profile()', () => {
  test.each([
    ['at the highest concurrency', sglang.profile(), ['fixedSeq 1,2; profile 2']],
    ['at any that the servers suit', sglang.profile({ conc: 8 }), ['fixedSeq 1,2; profile 8']],
    ['in the job of its point', sized.profile({ conc: 1 }), ['fixedSeq 1; profile 1', 'fixedSeq 2']],
    ['once, after the rounds', sglang.profile().repeat(2), ['fixedSeq 1,2; repeat-2 1,2; profile 2']],
    ['within a search', sized.search(search).profile({ conc: 8 }), ['fixedSeq 64; profile 8']],
    ['after an eval', sglang.profile().eval('gsm8k', { afterThroughput: true }), ['fixedSeq 1,2; eval 2; profile 2']],
    ['of a replay', sglang.agentic().profile(), ['agentic 1', 'agentic 2; profile 2']],
    [
      'for each workload that shares servers',
      shareServers('both', [sglang, sglang.fixedSeq(8192, 1024).conc(4)]).profile(),
      ['fixedSeq 1,2; 8k1k 4; profile 2; profile-2 4'],
    ],
  ])('runs %s', (_, benchmark, jobs) => {
    expect(jobsOf(benchmark)).toEqual(jobs);
    const profiles = resolve(benchmark).flatMap(({ stages }) => stages.filter(isProfile));
    expect(profiles.filter((stage) => 'search' in stage || 'repeat' in stage)).toEqual([]);
  });

  test.each([
    [() => serving('trtllm', [tp8]).profile(), 'can profile SGLang and vLLM, but not'],
    [() => sized.profile({ conc: 3 }), 'Give .profile() one of 1, 2'],
    [() => sized.search(search).profile({ conc: 65 }), 'No job runs concurrency 65'],
    [() => sglang.custom({ command: 'true' }).profile(), 'needs a load that benchsmith drives'],
    [() => sglang.flags({ 'grpc-mode': true }).profile(), 'agg cannot be profiled. With grpc-mode'],
    [() => vllm.flags({ 'profiler-config.profiler': 'cuda' }).profile(), 'writes itself'],
    [() => vllm.image('vllm/vllm-openai:v0.12.0').profile(), 'Use 0.13.0 or later'],
    [() => shareServers('both', [vllm.profile(), vllm.conc(4).profile({ steps: 9 })]), 'takes its steps at launch'],
    [() => sglang.profile({ steps: 0 }), 'profile.steps'],
    [() => sglang.profile({ step: 3 } as never), 'step'],
  ])('refuses %s', (benchmark, message) => {
    expect(() => resolve(benchmark())).toThrow(message);
  });

  test("sets up vLLM's profiler for each role, in the script and in the recipe", () => {
    const benchmark = serving('vllm', [tp8, tp8]).profile({ steps: 7 });
    const config = (logs: string) =>
      `{"profiler":"torch","torch_profiler_dir":"${logs}/.traces/decode","max_iterations":7,"ignore_frontend":true}`;
    expect(launched(benchmark).processes.decode_w0!.command).toContain(`--profiler-config ${config('<logs>')}`);
    expect(recipeOf(allocationOf(benchmark.power()))).toMatchObject({
      roles: { decode: { args: { 'profiler-config': config('/logs') } } },
      benchmark: { concurrencies: [1, 2] },
    });
  });

  test('changes nothing about the measured points, and is none of them', () => {
    const [plain, profiled] = [allocationOf(vllm), allocationOf(vllm.profile())];
    const published = (allocation: typeof plain) => ({
      id: identityOf(allocation, allocation.stages[0]!).id,
      fingerprint: fingerprintOf(allocation),
      rows: rowsOf([allocation]).map(({ row }) => [row, fragmentOf(allocation, row)]),
    });
    expect(published(profiled)).toEqual(published(plain));
    expect(serverDifferences(profiled, plain)).toEqual([]);
    expect(identityOf(profiled, profiled.stages[1]!).id).not.toBe(published(plain).id);
  });
});
