import { describe, expect, test } from 'vitest';
import { dep4, dep8, tp4, tp8 } from '../../../dsl/index.js';
import { Unsupported } from '../../../dsl/problem.js';
import { launched, serving } from '../../support/deployments.js';

const dynamo = serving('sglang', [tp8, tp8.workers(2)]).frontend('dynamo');

describe('routers', () => {
  test('sglang-router starts once its workers answer', () => {
    const benchmark = serving('sglang', [tp8, tp4.workers(2)]);
    const { processes, ready, clientEnv } = launched(benchmark.frontend('sglang-router', { flags: { a_b: [1, 2] } }));
    expect(processes.frontend!.command).toBe(
      'python -m sglang_router.launch_router --pd-disaggregation --prefill http://<address 0>:6100 7200 ' +
        '--decode http://<address 1>:6100 --decode http://<address 1>:6132 --host 0.0.0.0 --port 8000 ' +
        '--prometheus-port 29000 --prometheus-host 0.0.0.0 --a-b 1 --a-b 2',
    );
    expect(ready.slice(2)).toEqual([
      'workers: decode_w1 healthy http://<address 1>:6132/health',
      'frontend: 1 prefill registered http://<address 0>:8000/workers',
      'frontend: 2 decode registered http://<address 0>:8000/workers',
    ]);
    expect(clientEnv.SRT_DECODE_ENDPOINTS).toBe('<address 1>:6100,<address 1>:6132');
  });

  test('the router is told of a bootstrap port that a flag has moved', () => {
    const benchmark = serving('sglang', [tp8, tp8]).flags({ 'disaggregation-bootstrap-port': 31000 });
    expect(launched(benchmark).processes.frontend!.command).toContain('--prefill http://<address 0>:6100 31000');
  });

  test('vllm-router counts each data-parallel replica', () => {
    const { processes, ready } = launched(serving('vllm', [dep4.workers(2)]));
    expect(processes.frontend!.command).toContain('--intra-node-data-parallel-size 4');
    expect(ready.at(-1)).toContain('8 agg registered');
    expect(() => launched(serving('vllm', [dep4, dep8]))).toThrow('these have 4 and 8');
  });

  test('trtllm-serve reads its workers from a file', () => {
    const { files } = launched(serving('trtllm', [tp8, tp8]).srt({ frontend: { gen_router: { type: 'x' } } }));
    expect(JSON.parse(String(files['ser.yaml']))).toEqual({
      context_servers: { num_instances: 1, urls: ['<address 0>:6100'] },
      generation_servers: { num_instances: 1, urls: ['<address 1>:6100'], router: { type: 'x' } },
      hostname: '0.0.0.0',
      port: 8000,
    });
  });

  test('atomesh fronts even a lone worker', () => {
    expect(launched(serving('atom', [tp8])).processes.frontend!.command).toBe(
      'atomesh launch --worker-urls http://<address 0>:6100 --host 0.0.0.0 --port 8000 --backend atom',
    );
  });

  test.each([
    [serving('vllm', [tp8]).frontend('sglang-router'), 'cannot serve vllm. Use none or vllm-router or dynamo.'],
    [serving('sglang', [tp8, tp8]).frontend('none'), 'only one of the 2 workers gets requests. Use the sglang-router'],
    [serving('trtllm', [tp8, tp8]).frontend('trtllm-serve', { nginx: { replicas: 2 } }), 'cannot run behind nginx'],
    [serving('trtllm', [tp8]).role('agg', { kvEvents: true }), 'kvEvents does not apply to trtllm'],
  ])('a frontend that cannot serve its workers is refused: case %#', (benchmark, message) => {
    expect(() => launched(benchmark)).toThrow(message);
  });
});

describe('Dynamo', () => {
  test('etcd starts first, and NATS only when something needs it', () => {
    const phases = (benchmark: typeof dynamo) =>
      launched(benchmark).phases.map(({ processes }) => processes.map(({ name }) => name).join(' '));
    expect(phases(dynamo)).toEqual(['etcd', 'prefill_w0 decode_w0 decode_w1', 'frontend']);
    const overNats = dynamo.frontend('dynamo', { dynamo: { requestPlane: 'nats', natsMaxPayloadMb: 8 } });
    expect(phases(overNats)[0]).toBe('etcd nats');
    expect(launched(overNats).files['nats.conf']).toContain('max_payload: 8388608');
    expect(launched(overNats).processes.frontend!.env.NATS_SERVER).toBe('nats://<host 0>:4222');
  });

  test("a cluster's configs folder supplies etcd and named setup scripts", () => {
    const benchmark = serving('sglang', [tp8], { paths: { configs: '/srt/configs' } }).frontend('dynamo');
    const { processes, mounts } = launched(benchmark.setupScript('deps.sh'));
    expect(processes.etcd!.command).toMatch(/^\/configs\/etcd /);
    expect(processes.agg_w0!.setup[0]).toContain('/configs/deps.sh /configs/patches/deps.sh');
    expect(mounts).toContainEqual({ host: '/srt/configs', container: '/configs' });
  });

  test('nginx takes the API, with a frontend on each other worker node', () => {
    const nginx = { replicas: 9, sessionAffinityHeader: 'X-Session' };
    const { processes, files, endpoint } = launched(dynamo.frontend('dynamo', { nginx }));
    expect([processes.frontend_1!.nodes[0]!.node, processes.frontend_2]).toEqual([2, undefined]);
    expect(files['nginx.conf']).toMatch(/map \$http_x_session [^]*server <address 1>:8180;\s+server <address 2>:8180;/);
    expect(endpoint).toEqual({ node: 0, port: 8000 });
    expect(launched(serving('sglang', [tp8]).frontend('dynamo', { nginx })).processes.nginx).toBeUndefined();
  });
});

describe('services', () => {
  test('Mooncake offload brings its master, and points workers at it', () => {
    const benchmark = serving('vllm', [tp8, tp8]).offload({ backend: 'mooncake', utilization: 0.5 });
    const { processes, files } = launched(
      benchmark.service('mooncake-master', { kind: 'mooncake-master', node: 'dedicated' }),
    );
    expect(processes['mooncake-master']).toMatchObject({ phase: 'services', ports: [8700, 8701, 8702] });
    expect(processes.prefill_w0!.env).toMatchObject({
      MOONCAKE_MASTER: '<address 0>:8700',
      MOONCAKE_LOCAL_HOSTNAME: '<address 1>',
    });
    expect(files['mooncake_store_config.json']).toContain('"master_server_address":"<address 0>:8700"');
  });

  test("a service of the user's own learns addresses through placeholders", () => {
    const service = { command: ['cache', '--at={head_ip}', '{"a":1}'], image: 'cache:1', port: 9000 };
    const { processes, ready, clientEnv } = launched(dynamo.service('my-cache', service));
    expect(processes['my-cache']).toMatchObject({ command: 'cache --at=<address 0> {"a":1}', image: 'cache:1' });
    expect(ready).toContain('services: my-cache listening on 9000 tcp://<address 0>:9000');
    expect(clientEnv.SRT_SERVICE_MY_CACHE_IPS).toBe('<address 0>');
  });

  test("a service may not take a process's name, or have nothing to run", () => {
    expect(() => launched(dynamo.service('decode', { command: ['x'] }))).toThrow('Give it another name.');
    expect(() => launched(dynamo.service('cache', {}))).toThrow('Give it a command.');
  });
});

describe('what only srtctl can do', () => {
  test.each([
    [dynamo.srt({ profiling: { type: 'nsys' } }), 'profiling.type'],
    [dynamo.srt({ roles: { decode: { sidecar: true } } }), 'roles.decode.sidecar'],
    [serving('trtllm', [tp8]).engine('trtllm', { numa_cpu_bind: true }), 'engine.numa_cpu_bind'],
    [dynamo.service('cache', { command: ['x'], port: 8000 }), 'cache and frontend would both bind port 8000'],
  ])('is named: case %#', (benchmark, name) => {
    expect(() => launched(benchmark)).toThrow(Unsupported);
    expect(() => launched(benchmark)).toThrow(name);
  });

  test('fields that only describe the job, or turn something off, do not count', () => {
    const raw = { identity: { model: { repo: 'x' } }, profiling: { type: 'none' }, resources: { het_jobs: false } };
    expect(launched(dynamo.srt(raw))).toEqual(launched(dynamo));
  });
});
