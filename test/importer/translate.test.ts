import { describe, expect, it } from 'vitest';
import { launchOf } from '../../dsl/assembly/launch-of.js';
import { recipeOf } from '../../generators/recipe/recipe.js';
import { importFiles, legacy, schema2, yaml } from './support.js';

const args = (flags) => ({ roles: { agg: { args: flags } } });

/** Imports one recipe, which must round-trip with exactly the given warnings. */
async function importOne(recipe, warnings = [], options = {}) {
  const result = await importFiles({ 'a.yaml': recipe }, options);
  expect(result.diagnostics.map(({ code, message }) => (warnings.includes(code) ? code : message))).toEqual(warnings);
  const [allocation] = result.allocations;
  return {
    ...result,
    allocation,
    role: allocation?.deployment.roles.at(-1),
    raw: result.imported.benchmarks[0].rawFields,
  };
}

describe('layouts', () => {
  it.each([
    [{ 'tensor-parallel-size': 1, 'data-parallel-size': 8, 'enable-expert-parallel': true }, '.agg(dep8) .frontend'],
    [{ 'enable-expert-parallel': true }, '.agg(tep8) .frontend'],
    [
      { 'tensor-parallel-size': 2, 'data-parallel-size': 2, 'pipeline-parallel-size': 2 },
      '.agg(tp4.dpAttention(2).pp(2)) .frontend',
    ],
    [{ 'tensor-parallel-size': 4 }, ".agg(tp4) .role('agg', { gpus: 8 })"],
    [
      { 'tensor-parallel-size': undefined, 'data-parallel-size': 8 },
      ".agg(tp8.dpAttention()) .flags({ 'tensor-parallel-size': undefined })",
    ],
  ])('come from the flags %j', async (flags, expected) => {
    expect((await importOne(schema2(args(flags)))).calls).toContain(expected);
  });

  it('state nodes only where they are not the fewest that fit', async () => {
    const roomy = await importOne(legacy({ resources: { prefill_nodes: 3, gpus_per_prefill: 8 } }));
    expect(roomy.calls).toContain(".role('prefill', { nodes: 3 }) .flags");
  });

  it('colocate decode for decode_nodes: 0, with as many GPUs as prefill', async () => {
    const four = { 'tp-size': 4, 'tensor-parallel-size': undefined };
    const backend = { sglang_config: { prefill: four, decode: { ...four, 'dp-size': 4, 'ep-size': 4 } } };
    const { role } = await importOne(
      legacy({ resources: { gpus_per_prefill: 4, decode_nodes: 0, decode_workers: 1 }, backend }),
    );
    expect(role).toMatchObject({ nodes: 'colocate', gpus: 4 });
  });
});

describe('speculation', () => {
  const mtp = { 'speculative-algo': 'EAGLE', 'speculative-num-steps': 2, 'speculative-eagle-topk': 1 };
  const decoding = (drafts) =>
    legacy({ backend: { sglang_config: { decode: { ...mtp, 'speculative-num-draft-tokens': drafts } } } });

  it('becomes one call where that lowers to the same flags', async () => {
    const { calls } = await importOne(decoding(3));
    expect(calls).toContain(".speculate({ method: 'mtp', steps: 2, roles: ['decode'] })");
    expect(calls).not.toContain('speculative-');
  });

  it('stays as flags where it would not', async () => {
    expect((await importOne(decoding(4))).calls).not.toContain('.speculate');
  });

  it('is found inside JSON text', async () => {
    const config = '{"method": "eagle3", "model": "a/b", "num_speculative_tokens": 3, "attention_backend": "X"}';
    const { calls } = await importOne(schema2(args({ 'speculative-config': config })));
    expect(calls).toContain(
      "{ method: 'eagle3', steps: 3, draftModel: 'a/b' }) .flags({ 'speculative-config': { attention_backend: 'X' } })",
    );
  });
});

describe('flags and variables', () => {
  it('gain no default, even on a cluster with a preset', async () => {
    const { role } = await importOne(schema2({ resources: { gpu_type: 'mi355x' } }));
    expect([role.flags, role.env]).toEqual([{ 'tensor-parallel-size': 8 }, {}]);
  });

  it('lose a false flag, with a warning only where it defaults to on', async () => {
    const flags = { 'enable-prefix-caching': false, 'enforce-eager': false, seed: null };
    const { role, diagnostics } = await importOne(schema2(args(flags)), ['false-flag']);
    expect(role.flags).toEqual({ 'tensor-parallel-size': 8 });
    expect(diagnostics[0]).toMatchObject({
      place: { line: 17 },
      message: expect.stringContaining('enable-prefix-caching'),
    });
  });

  it('keep false and null in TensorRT-LLM, whose options are a file', async () => {
    const options = {
      tensor_parallel_size: 8,
      cuda_graph_config: null,
      kv_cache_config: { enable_block_reuse: false },
      moe_config: {},
    };
    const recipe = schema2({
      engine: 'trtllm',
      frontend: { type: 'trtllm_serve' },
      ...args({ 'tensor-parallel-size': undefined, ...options }),
    });
    expect((await importOne(recipe)).role.flags).toEqual(options);
  });

  it('keep the fault of a mapping, which srtctl prints as Python', async () => {
    const { role } = await importOne(schema2(args({ 'compilation-config': { mode: 0, on: true } })), ['mapping-flag']);
    expect(role.flags['compilation-config']).toBe("{'mode': 0, 'on': True}");
  });

  it('keep the spelling that the engine would obey', async () => {
    const { role } = await importOne(schema2(args({ max_num_seqs: 2, 'max-num-seqs': 1 })), ['duplicate-key']);
    expect(role.flags).toEqual({ 'tensor-parallel-size': 8, max_num_seqs: 2 });
  });

  it("read braces as srtctl's formatting does", async () => {
    const env = { JSON: '{{"a": 1}}', UNKNOWN: '/tmp/{job_id}', HOST: '/tmp/{node}', COUNT: 3 };
    const { role, raw } = await importOne(schema2({ roles: { agg: { env } } }), ['not-text']);
    expect(role.env).toEqual({ JSON: '{"a": 1}', UNKNOWN: '/tmp/{job_id}', COUNT: '3' });
    expect(raw).toEqual(['roles.agg.env.HOST']);
  });
});

describe('the 1.x layout', () => {
  it('moves to the calls that model it', async () => {
    const { allocation, raw } = await importOne(
      legacy({
        backend: {
          kv_events_config: true,
          mooncake_kv_store: { env: { MC: '1' } },
          aggregated_environment: { UNUSED: '1' },
          sglang_config: { decode: { 'disaggregation-transfer-backend': 'mooncake' } },
        },
        frontend: {
          num_additional_frontends: 2,
          orchestrator_placement: 'first_decode',
          args: { 'router-mode': 'kv' },
        },
        dynamo: { hash: 'abc123', version: '0.8.0' },
        infra: { etcd_nats_dedicated_node: true, nats_max_payload_mb: 32 },
        benchmark: { client_placement: 'last_decode' },
        health_check: { max_attempts: 240 },
        extra_mount: ['/data:/data:ro'],
        profiling: { type: 'none' },
      }),
    );
    expect(raw).toEqual([]);
    expect(allocation).toMatchObject({
      deployment: {
        roles: [
          { kvEvents: true, env: { MC: '1' } },
          { kvEvents: true, workers: 2, gpus: 8 },
        ],
        frontend: {
          kind: 'dynamo',
          node: 'first_decode',
          nginx: { replicas: 3 },
          dynamo: { commit: 'abc123', dedicatedInfra: true, natsMaxPayloadMb: 32 },
        },
        services: [{ kind: 'mooncake-master' }],
        mounts: [{ host: '/data', container: '/data', readOnly: true }],
      },
      client: { node: 'last_decode' },
      slurm: { readySeconds: 2400 },
    });
  });

  it('takes quoted numbers and switches, as srtctl does', async () => {
    const quoted = {
      resources: { decode_nodes: '2', decode_workers: '2' },
      benchmark: { isl: '512', use_chat_template: 'false' },
    };
    const { allocation, role } = await importOne(legacy(quoted));
    expect([role, ...allocation.stages]).toMatchObject([
      { workers: 2, gpus: 8 },
      { isl: 512, chatTemplate: false },
    ]);
  });

  it('samples power at the frequency that it names', async () => {
    const { allocation, raw } = await importOne(
      legacy({ telemetry: { enabled: true, provider: 'dcgm-power', default_frequency: 2 } }),
    );
    expect([allocation.power, raw]).toEqual([{ required: false, intervalMs: 500 }, []]);
  });

  it('means the router by the frontend sglang, where schema 2 means none', async () => {
    const frontend = { type: 'sglang' };
    const results = [await importOne(legacy({ frontend })), await importOne(schema2({ engine: 'sglang', frontend }))];
    expect(results.map(({ allocation }) => allocation.deployment.frontend.kind)).toEqual(['sglang-router', 'none']);
  });
});

describe('workloads', () => {
  it('move from sa-bench to the shared client with their parameters', async () => {
    const benchmark = {
      random_range_ratio: 1,
      num_prompts_mult: 16,
      num_warmup_mult: 0,
      req_rate: '300',
      use_chat_template: false,
    };
    expect((await importOne(legacy({ benchmark }))).allocation.stages).toMatchObject([
      {
        kind: 'fixedSeq',
        isl: 8192,
        osl: 1024,
        conc: [4, 8],
        rangeRatio: 1,
        promptsPerConc: 16,
        warmupsPerConc: 0,
        requestRate: 300,
        chatTemplate: false,
      },
    ]);
  });

  it('have a chat encoder only if the recipe named one', async () => {
    const model = { path: 'hf:deepseek-ai/DeepSeek-V4-Pro', precision: 'fp4' };
    const on = (benchmark) => importOne(schema2({ model, resources: { gpu_type: 'mi355x' }, benchmark }));
    expect((await on({ custom_tokenizer: 'sa_bench_tokenizers.vllm_deepseek_v4.X' })).calls).toContain(
      ".model('dsv4')",
    );
    expect((await on({})).allocation.model.chatEncoder).toBeUndefined();
  });

  it.each([
    { type: 'gpqa', num_examples: 198 },
    { type: 'custom', command: 'bash run.sh "$X"', env: { X: '1' } },
    { type: 'sa-bench', isl: 1, osl: 1, concurrencies: [4], dataset_name: 'sharegpt' },
  ])('pass through as %j', async (benchmark) => {
    const { allocation } = await importOne({ ...schema2({ model: { path: '/qwen' } }), benchmark });
    expect(recipeOf(allocation).benchmark).toEqual(benchmark);
  });
});

describe('clusters and models', () => {
  it('become clusters of their own where the catalogue has no such nodes', async () => {
    const { allocations, diagnostics } = await importFiles({
      'a.yaml': schema2({ name: 'a', resources: { gpu_type: 'gb300' } }),
      'b.yaml': schema2({ name: 'b', resources: { gpu_type: 'MI450' } }),
    });
    expect(diagnostics).toMatchObject([
      {
        code: 'too-many-gpus',
        message: expect.stringContaining('is 8, but the nodes of gb300 have 4'),
        place: { line: 9 },
      },
    ]);
    expect(allocations.map(({ cluster }) => [cluster.name, cluster.gpu])).toEqual([
      ['gb300-8gpu', { type: 'gb300', vendor: 'nvidia', perNode: 8 }],
      ['mi450', { type: 'mi450', vendor: 'amd', perNode: 8 }],
    ]);
  });

  it('follow --cluster, with one cluster for each kind of node', async () => {
    const files = {
      'a.yaml': schema2({ name: 'a' }),
      'b.yaml': schema2({ name: 'b', resources: { gpu_type: 'b200' } }),
    };
    const { allocations } = await importFiles(files, { cluster: 'lab' });
    expect(allocations.map(({ cluster }) => cluster.name).sort()).toEqual(['lab', 'lab-b200']);
    expect((await importOne(schema2(), ['other-gpu'], { cluster: 'b200' })).allocation.cluster.name).toBe('b200');
  });

  it.each(['my-alias', '/models/qwen', 'hf:Qwen/Qwen3-32B', '$HOME/qwen'])('keep the model path %s', async (path) => {
    const { allocation } = await importOne(schema2({ model: { path, container: 'dynamo-vllm' } }));
    const { cluster } = allocation;
    const unlisted = { ...allocation, cluster: { ...cluster, paths: { ...cluster.paths, models: {} } } };
    expect(recipeOf(unlisted).model).toEqual({ path, container: 'dynamo-vllm', precision: 'bf16' });
  });
});

it.each([
  ['workers that do not fit', legacy({ resources: { decode_nodes: 1, gpus_per_decode: 8 } }), /need 3 nodes/],
  ['a client on a node that is not there', schema2({ benchmark: { placement: { node: 'last_decode' } } }), /no last/],
  ["another engine's router", schema2({ frontend: { type: 'sglang-router' } }), /cannot serve vllm/],
])('imports and verifies %s, for check to refuse', async (_, recipe, fault) => {
  const { allocation } = await importOne(recipe);
  expect(() => launchOf(allocation)).toThrow(fault);
});

it("gives vLLM's GPU mask switch its name in schema 2, and adds it only for a release that needs it", async () => {
  const backend = { type: 'vllm', sglang_config: undefined, set_cuda_visible_devices: true };
  const masked = await importOne(legacy({ backend }));
  expect(recipeOf(masked.allocation).engine).toEqual({ type: 'vllm', set_visible_devices: true });
  expect(recipeOf((await importOne(schema2())).allocation).engine).toBe('vllm');
  const older = await importOne(schema2({ model: { container: 'vllm/vllm-openai:v0.21.0' } }));
  expect(recipeOf(older.allocation).engine).toEqual({ type: 'vllm', set_visible_devices: true });
});

it.each(['ro+rprivate', 'rw', 'ro:z'])('keeps the mount option %s raw', async (option) => {
  const { allocation } = await importOne(schema2({ extra_mount: [`/data:/data:${option}`] }));
  expect(allocation.srt.container_mounts).toEqual({ '/data': `/data:${option}` });
});

it('gives a role with no workers one, and says so', async () => {
  const { role } = await importOne(schema2({ roles: { agg: { workers: undefined } } }), ['no-workers']);
  expect(role).toMatchObject({ workers: 1, gpus: 8 });
});

it('keeps a frontend that the builder lacks, before any number of workers', async () => {
  const { allocation } = await importOne(legacy({ frontend: { type: 'smg', args: { policy: 'random' } } }));
  expect(allocation.srt).toEqual({ frontend: { type: 'smg' } });
  expect(recipeOf(allocation).frontend).toMatchObject({ type: 'smg', args: { policy: 'random' } });
  expect(() => launchOf(allocation)).toThrow('only srtctl can apply frontend.type');
});

it("gives a script to a recipe that leaves srtctl's metrics scraper at its default", async () => {
  const { allocation } = await importOne(schema2({ observability: undefined }));
  expect(recipeOf(allocation).observability).toEqual({});
  expect(launchOf(allocation).phases[0].name).toBe('workers');
});

it('verifies a recipe that srtctl would refuse', async () => {
  const { allocation } = await importOne(legacy({ backend: { mooncake_kv_store: {} } }));
  expect(() => recipeOf(allocation)).toThrow(/Mooncake/);
});

it('carries and counts what the builder does not model', async () => {
  const extra = {
    profiling: { type: 'nsys' },
    roles: { agg: { restart: 'always' } },
    extra_mount: ['$HOME/x:/x'],
    observability: undefined,
  };
  const { raw } = await importOne(schema2(extra));
  expect(raw.toSorted()).toEqual(['container_mounts.$HOME/x', 'observability', 'profiling.type', 'roles.agg.restart']);
});

it.each([
  [legacy({ resources: { decode_workers: 'two' } }), /^resources\.decode_workers: .*"two"/, 'decode_workers'],
  [legacy({ model: { container: undefined } }), /^model\.container is missing/, 'model:'],
  [legacy({ backend: { type: 'mocker' } }), /^backend\.type: must be sglang/, 'type: mocker'],
  [
    legacy({ benchmark: { concurrencies: '4x0' } }),
    /^benchmark\.concurrencies\.1: must be a whole number above 0/,
    'concurrencies',
  ],
  [
    legacy({ backend: { decode_environment: { 'A B': '1' } } }),
    /^backend\.decode_environment\.A B: must be a variable name/,
    'A B',
  ],
  [`${yaml(legacy())}slurm:\n  time_limit: 4:00:00\n`, /^slurm\.time_limit: must be quoted/, 'time_limit'],
  [schema2({ roles: { decode: { workers: 1 } } }), /^roles has decode and agg/, 'roles:'],
  [schema2({ engine: undefined, roles: { agg: { engine: 'vllm' } } }), /^roles\.agg\.engine cannot/, 'engine:'],
  [schema2({ model: undefined }), /give --master/, 'schema:'],
])('refuses a field as its file spells it, and imports the other files (%#)', async (recipe, message, at) => {
  const { diagnostics, allocations } = await importFiles({
    'bad.yaml': recipe,
    'good.yaml': schema2({ name: 'good' }),
  });
  const line =
    yaml(recipe)
      .split('\n')
      .findIndex((text) => text.includes(at)) + 1;
  expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringMatching(message), place: { line } }]);
  expect(allocations.map(({ name }) => name)).toEqual(['good-h200-tp8-1k1k']);
});
