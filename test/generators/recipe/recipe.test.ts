import { describe, expect, test } from 'vitest';
import { type Benchmark, tp, tp2, tp4, tp8 } from '../../../dsl/index.js';
import { renderAllocation } from '../../../generators/index.js';
import { recipeOf } from '../../../generators/recipe/recipe.js';
import { allocationOf, launched, serving } from '../../support/deployments.js';

const recipe = (benchmark: Benchmark) => recipeOf(allocationOf(benchmark));
const sglang = serving('sglang', [tp8, tp8]);

describe('values reach the engine unchanged', () => {
  test("objects become JSON, except in TensorRT-LLM's file and in ATOM's list of connectors", () => {
    const args = (benchmark: Benchmark) => recipe(benchmark).roles.agg.args;
    expect(args(serving('vllm', [tp8]).flags({ x: { a: null } })).x).toBe('{"a":null}');
    expect(args(serving('trtllm', [tp8]).flags({ x: { a: null } })).x).toEqual({ a: null });
    expect(
      args(serving('atom', [tp8]).offload({ backend: 'lmcache', utilization: 0.5 }))['extra-kv-connectors'],
    ).toEqual([{ kv_connector: 'lmcache_offload', kv_role: 'offload' }]);
  });

  test('braces are doubled where srtctl would format them', () => {
    const env = { JSON: '{"a":1}', NODE: '{node}', UNKNOWN: '/tmp/{job_id}' };
    expect(recipe(sglang.env(env)).roles.decode.env).toEqual({ ...env, JSON: '{{"a":1}}', NODE: '{{node}}' });
    expect(recipe(serving('trtllm', [tp8]).env(env)).roles.agg.env).toEqual(env);
  });

  test("the project's setup script is mounted, and named from srtctl's folder", () => {
    const { setup_script, extra_mount } = recipe(sglang.setupScript('./patch.sh'));
    expect(setup_script).toBe('../benchsmith-inputs/setup.sh');
    expect(extra_mount).toContainEqual(expect.stringMatching(/patch\.sh:\/benchsmith-inputs\/setup\.sh$/));
  });
});

describe('a target that cannot honour a setting', () => {
  const outcome = (benchmark: Benchmark) => {
    const { files, findings } = renderAllocation(allocationOf(benchmark));
    return [
      files.map(({ path }) => path.split('.').at(-1)),
      findings.map((each) => `${each.severity} ${each.message}`),
    ];
  };
  const packing = { allow_prefill_decode_colocation: true, allow_prefill_decode_colocation_across_nodes: true };

  test.each([
    [sglang.jobEnv({ A: '{"a":1}' }), 'the braces in A'],
    [sglang.mount('/data/$USER', '/data'), 'expand the $ in the path /data/$USER'],
    [sglang.mount('/data', '/a').mount('/data', '/b'), '/data is mounted twice'],
    [sglang.role('decode', { extraArgs: ['-x'] }), 'extraArgs'],
    [sglang.frontend('dynamo', { image: 'other:1' }), "only in the workers' image"],
    [sglang.frontend('dynamo', { flags: { a: [1, 2] } }), 'the list in a'],
    [sglang.frontend('dynamo', { dynamo: { dedicatedInfra: true } }).power(), 'samples power only without'],
    [sglang.service('cache', { command: ['x'], node: 'dedicated' }), 'not to cache'],
    [sglang.service('store', { kind: 'mooncake-master' }), 'needs a role to use Mooncake'],
    [serving('vllm', [tp2, tp8]).engine('vllm', packing), "prefill's GPUs to decode too"],
  ])('leaves only the script, and says why: case %#', (benchmark, reason) => {
    expect(outcome(benchmark as Benchmark)).toEqual([['sbatch'], [expect.stringContaining(reason)]]);
  });

  test('leaves only the recipe for a profiler', () => {
    expect(outcome(sglang.srt({ profiling: { type: 'nsys' } }))).toEqual([
      ['yaml'],
      ['note No sbatch script: only srtctl can apply profiling.type.'],
    ]);
  });
});

describe('the 1.x layout', () => {
  const legacy = { srtLayout: 'legacy' } as const;

  test('moves roles, services and placements to their old fields', () => {
    const benchmark = serving('vllm', [tp4, tp4], legacy)
      .engine('vllm', { set_visible_devices: true })
      .role('decode', { nodes: 'colocate' })
      .role('prefill', { kvEvents: true })
      .env('decode', { A: 1 })
      .offload({ backend: 'mooncake', utilization: 0.5 })
      .frontend('dynamo', {
        node: 'first_decode',
        dynamo: { commit: 'abc', dedicatedInfra: true, natsMaxPayloadMb: 8 },
      })
      .client({ node: 'dedicated' });
    const written = recipe(benchmark);
    expect(written).toMatchObject({
      resources: { prefill_nodes: 1, prefill_workers: 1, gpus_per_prefill: 4, decode_nodes: 0, gpus_per_decode: 4 },
      backend: {
        type: 'vllm',
        connector: null,
        set_cuda_visible_devices: true,
        kv_events_config: { prefill: true },
        mooncake_kv_store: { store_config: { protocol: 'tcp' } },
        decode_environment: { A: '1' },
        vllm_config: { decode: { 'tensor-parallel-size': 4 } },
      },
      frontend: { type: 'dynamo', orchestrator_placement: 'first_decode' },
      dynamo: { hash: 'abc' },
      infra: { etcd_nats_dedicated_node: true, nats_max_payload_mb: 8 },
      benchmark: { client_dedicated_node: true },
    });
    expect(['schema', 'engine', 'roles', 'services'].filter((key) => key in written)).toEqual([]);
  });

  test('spells out the warm-up flag that only 2.x adds', () => {
    expect(recipe(serving('sglang', [tp8, tp8], legacy))).toMatchObject({
      frontend: { type: 'sglang' },
      backend: { sglang_config: { prefill: { 'skip-server-warmup': true } } },
    });
  });

  test('the script starts what 1.x would: a router before a lone worker, and no metrics', () => {
    const { processes } = launched(serving('sglang', [tp8], legacy));
    expect(processes.frontend!.command).toContain('sglang_router');
    expect(processes.agg_w0!.command).not.toContain('--enable-metrics');
  });

  test.each([
    [serving('atom', [tp8], legacy), 'no atom engine'],
    [serving('vllm', [tp8, tp8], legacy), 'no vllm-router frontend'],
    [serving('sglang', [tp8], legacy).power(), 'no power telemetry'],
    [serving('sglang', [tp8], legacy).service('cache', { command: ['x'] }), 'such as cache'],
    [serving('sglang', [tp8, tp8], legacy).role('decode', { image: 'other:1' }), 'no roles.decode.container'],
    [serving('trtllm', [tp(12)], legacy), 'whole nodes'],
    [serving('sglang', [tp8], legacy).srt({ roles: { agg: { critical: false } } }), 'no roles.agg.critical'],
    [serving('sglang', [tp8], legacy).srt({ post_eval: { command: 'true' } }), 'no post_eval.'],
    [serving('vllm', [tp8], legacy).engine('vllm', { vllm_serve_binary: 'x' }), 'no engine.vllm_serve_binary'],
    [
      serving('vllm', [tp8], legacy)
        .frontend('dynamo', { dynamo: { commit: 'abc' } })
        .srt({ dynamo: { source: { git: 'https://example.com/fork.git' } } }),
      'no dynamo.source.git',
    ],
  ])('names what 1.x lacks: case %#', (benchmark, reason) => {
    expect(() => recipe(benchmark)).toThrow(reason);
  });
});

test('a raw field in the 1.x layout is not overwritten in silence', () => {
  const { cluster, ...allocation } = allocationOf(sglang.srt({ resources: { decode_workers: 2 } }));
  expect(() => recipeOf({ ...allocation, cluster: { ...cluster, srtLayout: 'legacy' } })).toThrow(
    'roles.decode.workers becomes resources.decode_workers',
  );
});
