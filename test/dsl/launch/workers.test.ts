import { describe, expect, test } from 'vitest';
import { dep4, dep8, dep16, tp, tp1, tp4, tp8, tp16 } from '../../../dsl/index.js';
import { workerProbes } from '../../../dsl/assembly/worker-probes.js';
import { recipeOf } from '../../../generators/recipe/recipe.js';
import { allocationOf, launched, serving } from '../../support/deployments.js';

describe('SGLang', () => {
  test('a lone worker is the API', () => {
    const { processes, endpoint, ready } = launched(serving('sglang', [tp8]).flags({ 'cuda-graph-bs': [1, 2] }));
    expect(processes.agg_w0!.command).toBe(
      'python3 -m sglang.launch_server --port 8000 --nccl-port 17500 --model-path /model --served-model-name org/m ' +
        '--host 0.0.0.0 --enable-metrics --context-length 1356 --cuda-graph-bs 1 2 --disable-radix-cache --tp-size 8',
    );
    expect(endpoint).toEqual({ node: 0, port: 8000 });
    expect(ready).toEqual(['workers: agg_w0 healthy http://<address 0>:8000/health']);
  });

  test('workers on one node get their own ports and GPUs, and a wide one spans nodes', () => {
    const { processes } = launched(serving('sglang', [tp4.workers(2), tp16], { gpu: { vendor: 'amd' } }));
    expect(processes.prefill_w1).toMatchObject({ gpuMask: 'ROCR_VISIBLE_DEVICES', ports: [6132, 7201, 17501] });
    expect(processes.prefill_w1!.command).toContain('--disaggregation-mode prefill --skip-server-warmup');
    expect(processes.decode_w0_n1!.command).toContain('--dist-init-addr <address 1>:8300 --nnodes 2 --node-rank 1');
    expect(processes.decode_w0_n1!.gpuMask).toBeUndefined();
  });

  test("the job's env beats the role's, which beats the defaults, and braces stay text", () => {
    const benchmark = serving('sglang', [tp8]).env({ A: 1, B: '{node}', SGLANG_PYSPY_DUMP_BEFORE_CRASH: 1 });
    const { env } = launched(benchmark.jobEnv({ A: 2 })).processes.agg_w0!;
    expect(env).toMatchObject({ A: '2', B: '{node}', SGLANG_PYSPY_DUMP_BEFORE_CRASH: '1' });
  });
});

describe('vLLM', () => {
  const underDynamo = (...layouts: Parameters<typeof serving>[1]) => serving('vllm', layouts).frontend('dynamo');

  test('followers of a worker that spans nodes serve nothing', () => {
    const { processes } = launched(serving('vllm', [tp16]).flags({ 'api-server-count': 4, port: 1 }));
    expect(processes.agg_w0_n0!.command).toContain(
      'vllm serve /model --host 0.0.0.0 --port 8000 --master-addr <address 0> --nnodes 2 --node-rank 0 --api-server-count 4',
    );
    expect(processes.agg_w0_n1!.command).toContain('--node-rank 1 --headless --device-ids 0,1,2,3,4,5,6,7');
    expect(processes.agg_w0_n1!.command).not.toMatch(/--port|api-server-count/);
    expect(processes.agg_w0_n1!.env).not.toHaveProperty('VLLM_PORT');
  });

  test('under DP each node runs and registers its own replicas', () => {
    const { processes, ready } = launched(underDynamo(dep4.workers(2), dep16));
    expect(processes.prefill_w1!.command).toContain('--data-parallel-rpc-port 8401');
    expect(processes.prefill_w1!.env).toMatchObject({
      VLLM_NIXL_SIDE_CHANNEL_PORT: '5404',
      DYN_VLLM_KV_EVENT_PORT: '5204',
    });
    expect(processes.decode_w0_n1!.command).toContain(
      '--data-parallel-size-local 8 --data-parallel-start-rank 8 --data-parallel-address <address 1> ' +
        '--data-parallel-rpc-port 8400 --data-parallel-hybrid-lb',
    );
    expect(ready).toContain('frontend: 2 decode registered http://<address 0>:8000/health');
  });

  test('a replica larger than a node follows its leader', () => {
    const { processes } = launched(underDynamo(tp(32).dpAttention(2)));
    expect(processes.agg_w0_n3!.command).toContain('--node-rank 3 --headless --data-parallel-address <address 0>');
  });

  test('GPUs are named by flag, or masked for builds without it', () => {
    const benchmark = underDynamo(tp4.workers(2));
    expect(launched(benchmark).processes.agg_w1).toMatchObject({
      command: expect.stringContaining('--device-ids 4,5,6,7'),
      gpuMask: undefined,
    });
    const masked = launched(benchmark.engine('vllm', { set_visible_devices: true })).processes.agg_w1!;
    expect([masked.gpuMask, masked.command.includes('--device-ids')]).toEqual(['CUDA_VISIBLE_DEVICES', false]);
  });

  test('a role has one connector: its own, or else NIXL', () => {
    const connectors = (benchmark: ReturnType<typeof serving>) =>
      launched(benchmark).processes.decode_w0!.command.match(/(?<=--kv-transfer-config )\S+/g);
    expect(connectors(underDynamo(tp8, tp8))).toEqual(['{"kv_connector":"NixlConnector","kv_role":"kv_both"}']);
    expect(connectors(underDynamo(tp8, tp8).transfer('mooncake'))).toEqual([
      '{"kv_connector":"MooncakeConnector","kv_role":"kv_consumer"}',
    ]);
  });

  test('MoRI workers register with the router, which therefore does not wait for them', () => {
    const { processes, ready } = launched(serving('vllm', [dep8, dep8]).transfer('mori'));
    expect(processes.decode_w0!.command).toContain(
      '"proxy_ip":"<address 0>","proxy_ping_port":"36367","http_port":"6100","host_ip":"<address 1>","handshake_port":"26008"',
    );
    expect(processes.frontend!.command).toContain('--vllm-pd-disaggregation --kv-connector moriio');
    expect(ready.filter((probe) => probe.startsWith('workers'))).toEqual([]);
  });
});

describe('TensorRT-LLM', () => {
  test('a worker is one MPI step, configured by a file', () => {
    const grace = { gpu: { type: 'gb300', perNode: 4 } };
    const benchmark = serving('trtllm', [dep4, tp8], grace).flags('prefill', { cuda_graph_config: null });
    const { processes, files, components } = launched(benchmark.frontend('dynamo'));
    expect(processes.decode_w0).toMatchObject({
      mpi: true,
      nodes: [{ node: 1 }, { node: 2 }],
      env: { MASTER_ADDR: '<address 1>', MASTER_PORT: '29501', DYN_SYSTEM_PORT: '7501' },
      command:
        'numactl -m 0,1 trtllm-llmapi-launch python3 -m dynamo.trtllm --model-path /model --served-model-name org/m ' +
        '--disaggregation-mode decode --extra-engine-args <logs>/trtllm_config_decode.yaml --request-plane tcp',
    });
    expect(files['trtllm_config_prefill.yaml']).toMatchObject({
      cuda_graph_config: null,
      kv_cache_config: { enable_block_reuse: false },
    });
    expect(components).toEqual([{ nodes: 3, gpusPerNode: 4, tasksPerNode: 4 }]);
  });

  test('a split over nodes on which ranks would pick the wrong GPUs is refused', () => {
    expect(() => launched(serving('trtllm', [tp(11)]))).toThrow('into 8 + 3 GPUs');
    expect(launched(serving('trtllm', [tp(10)])).processes.agg_w0!.gpuMask).toBe('CUDA_VISIBLE_DEVICES');
  });

  test('a failed rank is noticed in the log, and a clean exit is not', () => {
    const patterns = launched(serving('trtllm', [tp8])).processes.agg_w0!.fatalLogs!;
    const isFatal = (line: string) => patterns.some((pattern) => new RegExp(pattern).test(line));
    expect(['137', '-9', '0'].map((code) => isFatal(`Rank12 Task exit code: ${code}`))).toEqual([true, true, false]);
  });
});

describe('ATOM', () => {
  test('flags keep their underscores, and offload joins the transfer', () => {
    const benchmark = serving('atom', [tp4, tp8]).flags({ kv_cache_dtype: 'fp8' });
    const { processes } = launched(benchmark.offload({ backend: 'lmcache', utilization: 0.5 }));
    expect(processes.decode_w0!.command).toBe(
      'python3 -m atom.entrypoints.openai_server --server-port 6100 --kv-transfer-config ' +
        '{"kv_role":"kv_consumer","kv_connector":"mooncake","proxy_ip":"<address 1>","handshake_port":5404} ' +
        '--model /model --host 0.0.0.0 -tp 8 --kv_cache_dtype fp8 --max-model-len 1356 --no-enable_prefix_caching',
    );
    expect(processes.prefill_w0!.command).toMatch(/"multi","connectors":\[.*"mooncake".*"lmcache_offload"/);
  });

  test("prefill workers on one node get a handshake port for each rank, which srtctl's do not", () => {
    const crowded = serving('atom', [tp4.workers(2), tp8]);
    expect(launched(crowded).processes.prefill_w1!.command).toContain('"handshake_port":5404');
    expect(() => recipeOf(allocationOf(crowded))).toThrow('one handshake port');
    expect(() => recipeOf(allocationOf(crowded.spread()))).not.toThrow();
  });

  test('what it cannot start is refused', () => {
    expect(() => launched(serving('atom', [tp16]))).toThrow('An ATOM worker cannot span nodes.');
    expect(() => launched(serving('atom', [tp8]).flags({ 'server-port': 1 }))).toThrow('Remove the flag.');
  });
});

test('llama.cpp picks its own file from a Hub repository', () => {
  const model = { id: 'org/m-GGUF:Q4', prefix: 'm', precision: 'q4', thresholds: {} };
  const launch = launched(serving('llamacpp', [tp1]).model(model));
  expect(launch.model).toBeUndefined();
  expect(launch.processes.agg_w0!.command).toContain('--hf-repo org/m-GGUF:Q4');
});

test('between points a worker is drained, then flushed where its server can be', () => {
  const paths = (benchmark: ReturnType<typeof serving>) =>
    workerProbes(allocationOf(benchmark).deployment).map(({ path }) => path);
  expect(paths(serving('sglang', [tp8]))).toEqual(['/v1/loads', '/flush_cache']);
  expect(paths(serving('sglang', [tp8]).frontend('dynamo'))).toEqual(['/metrics']);
  expect(paths(serving('vllm', [tp8]))).toEqual(['/metrics']);
  expect(paths(serving('vllm', [tp8]).flags({ 'disable-log-stats': true }))).toEqual([]);
  expect(paths(serving('vllm', [tp8]).env({ VLLM_SERVER_DEV_MODE: 1 }))).toEqual(['/metrics', '/reset_prefix_cache']);
});
