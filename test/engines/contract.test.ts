/** One set of expectations for the real engines and for the stand-in, so that tests with the stand-in stay true. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { engines } from '../../dsl/engines/index.js';
import { proofsOf } from '../../dsl/assembly/worker-probes.js';
import { useEngineSite } from './support/site.js';

const { slurm, project } = useEngineSite();
const peerPort = 7200;

const allocationNamed = (name: string) => project.allocations.find((each) => each.name === name)!;
const nixl = (role: string) => [
  '--kv-transfer-config',
  JSON.stringify({ kv_connector: 'NixlConnector', kv_role: role }),
];
const words = (text: string) => text.split(' ');

const subjects = {
  sglang: {
    agg: 'cpu-sglang-sweep',
    disagg: 'cpu-sglang-mooncake',
    command: (model: string, port: number) => [
      ...words('python3 -m sglang.launch_server --enable-metrics --skip-server-warmup --sleep-on-idle --device cpu'),
      ...words(`--nccl-port ${port + 10_000}`),
      ...words('--attention-backend torch_native --max-total-tokens 16384 --disable-radix-cache --model-path'),
      model,
    ],
    prefill: words(`--disaggregation-mode prefill --disaggregation-bootstrap-port ${peerPort}`),
    decode: words('--disaggregation-mode decode'),
    expected: {
      healthCheck: { agg: {} },
      streamed: { agg: { requests: 1, tokens: 4 } },
      pages: { '/v1/loads': false, '/health_generate': false, '/workers': true },
      flushes: { '/flush_cache': 200, '/reset_prefix_cache': 404 },
      throughBoth: {
        prefill: { requests: 1, kvSent: 1, needed: 40, computed: 40 },
        decode: { requests: 1, tokens: 4, needed: 40 },
      },
      plainRequest: 400,
      // What its scheduler refuses counts as a request of one token.
      decodeAlone: { decode: { requests: 1, tokens: 1, needed: 40 } },
      // SIGKILL, from itself.
      exitWithoutWeights: -9,
      exitOnTerm: -9,
    },
  },
  vllm: {
    agg: 'cpu-vllm-sweep',
    disagg: 'cpu-vllm-nixl',
    command: (model: string) => [
      ...['vllm', 'serve', model],
      ...words('--enforce-eager --kv-cache-memory-bytes 64M --max-model-len 512 --no-enable-prefix-caching'),
    ],
    prefill: nixl('kv_producer'),
    decode: nixl('kv_consumer'),
    expected: {
      healthCheck: { agg: {} },
      streamed: { agg: { requests: 1, tokens: 44 } },
      pages: { '/v1/loads': true, '/health_generate': true, '/workers': true },
      flushes: { '/flush_cache': 404, '/reset_prefix_cache': 404 },
      throughBoth: {
        prefill: { requests: 1, tokens: 41, needed: 40, computed: 40 },
        decode: { requests: 1, tokens: 44, needed: 40, kvReceived: 40 },
      },
      plainRequest: 200,
      decodeAlone: { decode: { requests: 1, tokens: 41, needed: 40, computed: 40 } },
      exitWithoutWeights: 1,
      exitOnTerm: 0,
    },
  },
};

/** Four workers: one of each role, with the counters that a job would read, and one whose folder has no weights. */
function planOf(engine: keyof typeof subjects, isReal: boolean) {
  const subject = subjects[engine];
  const [agg, disagg] = [allocationNamed(subject.agg), allocationNamed(subject.disagg)];
  const [model, empty] = ['dense', 'empty'].map((name) => join(project.folder, '.cache/tiny', name));
  cpSync(model!, empty!, { recursive: true, filter: (path) => !path.endsWith('.safetensors') });
  const worker = (index: number, allocation: typeof agg, folder: string, args: string[] = []) => {
    const { PATH, ...env } = allocation.deployment.roles[0]!.env;
    const { page, counters } = proofsOf(allocation);
    const port = 6100 + index * 100;
    return {
      command: [...subject.command(folder, port), ...words(`--served-model-name tiny --port ${port}`), ...args],
      env: {
        ...env,
        ...(isReal && { PATH }),
        VLLM_NIXL_SIDE_CHANNEL_HOST: '127.0.0.1',
        VLLM_NIXL_SIDE_CHANNEL_PORT: String(peerPort + index),
      },
      port,
      page,
      counters,
    };
  };
  return {
    engine,
    peerPort,
    probes: engines[engine].workerProbes(agg.deployment),
    generation: proofsOf(disagg).generation,
    workers: {
      prefill: worker(0, disagg, model!, subject.prefill),
      decode: worker(1, disagg, model!, subject.decode),
      agg: worker(2, agg, model!),
      broken: worker(3, agg, empty!),
    },
  };
}

describe.for(['sglang', 'vllm'] as const)('%s', (engine) => {
  test.for(['real', 'stand-in'])('%s: counters, pages, ports, log lines and exit codes', async (kind) => {
    const plan = JSON.stringify(planOf(engine, kind === 'real'));
    // Its own process namespace, so that whatever an engine leaves behind ends with it.
    const observe = [
      '--pid',
      '--fork',
      '--mount-proc',
      'python3',
      '-B',
      join(import.meta.dirname, 'support/observe.py'),
    ];
    const output = await slurm.run('unshare', [...observe, plan], {
      node: 'node1',
      standIns: kind === 'real' ? [] : ['engine'],
    });
    const { logs, ...seen } = JSON.parse(output);

    expect(seen).toEqual({
      ...subjects[engine].expected,
      probes: { 'queue drained': true, 'cache flushed': true },
      bindsPeerPort: true,
      ownGeneration: [200, 200],
    });
    expect(logs.agg).toMatch(/INFO: +Application startup complete\./);
    expect(logs.broken).toContain('RuntimeError: Cannot find any model weights with');
  });
});
