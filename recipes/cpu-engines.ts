// Real SGLang and vLLM on the CPUs of the test cluster, serving tiny random models. `npm run test:engines` runs these.
// The cluster's "GPUs" are only slots for placing workers, so no figure from here says anything about a GPU.
import { type Benchmark, cluster, defineCluster, defineModel, dep2, tp1, tp2 } from 'benchsmith';

const cpu = defineCluster({
  name: 'cpu',
  gpu: { type: 'cpu', vendor: 'nvidia', perNode: 2 },
  containers: 'none',
  slurm: { exclusive: true, gpuRequest: 'none', timeLimit: '00:30:00' },
  paths: { datasets: { gsm8k: './.cache/tiny/made-up-questions' } },
});
/** With one slot to a node, a worker of two spans nodes. */
const narrow = cluster(cpu, { name: 'cpu-narrow', gpu: { perNode: 1 } });
/** The image holds only a shell, and borrows its programs from the node. */
const contained = cluster(cpu, {
  name: 'cpu-apptainer',
  containers: 'apptainer',
  mounts: ['/usr', '/opt/engines', '/opt/tools'].map((host) => ({ host, container: host, readOnly: true })),
})
  .image('docker-archive:///opt/image.tar')
  .waive('mutable-image', 'The tests write the archive themselves.')
  .client({ env: { PATH: '/opt/tools/bin:/usr/bin' } });

const tiny = { prefix: 'tiny', precision: 'bf16', tokenizer: './.cache/tiny/tokenizer', maxContext: 16_384 };
const dense = defineModel({ ...tiny, id: 'tiny-dense', path: './.cache/tiny/dense', dense: true, attentionHeads: 2 });
const moe = defineModel({ ...tiny, id: 'tiny-moe', path: './.cache/tiny/moe', attentionHeads: 2 });

const PATH = '/opt/engines/bin:/usr/bin:/bin';
const onCpu = (site: Benchmark) =>
  site.model(dense).fixedSeq(200, 16).env({
    PATH,
    OMP_NUM_THREADS: 1,
    TORCHDYNAMO_DISABLE: 1,
    GLOO_SOCKET_IFNAME: 'eth0',
    MC_FORCE_TCP: 1,
    HF_HUB_OFFLINE: 1,
    DO_NOT_TRACK: 1,
  });

const sglang = (site: Benchmark = cluster(cpu)) =>
  onCpu(site)
    .engine('sglang')
    .flags({ device: 'cpu', 'attention-backend': 'torch_native', 'max-total-tokens': 16_384, 'sleep-on-idle': true });

const vllm = (site: Benchmark = cluster(cpu)) =>
  onCpu(site).engine('vllm').flags({ 'enforce-eager': true, 'kv-cache-memory-bytes': '64M' }).env({
    VLLM_NO_USAGE_STATS: 1,
    VLLM_CPU_OMP_THREADS_BIND: 'nobind',
    VLLM_CACHE_ROOT: '/var/tmp/vllm',
  });

// Random weights cannot reach a threshold.
const shortEval = { afterThroughput: true, threshold: 'ungated', limit: 2 } as const;
const cached = 'The cache is on so that flushing it between points has an effect.';
const pd = { prefill: tp1, decode: tp1 };
const dynamo = { dynamo: { version: '1.3.1', install: false }, env: { PATH } };

const sweeps = [
  sglang().name('cpu-sglang-sweep').flags({ 'disable-radix-cache': undefined }),
  vllm().name('cpu-vllm-sweep').flags({ 'enable-prefix-caching': true }).env({ VLLM_SERVER_DEV_MODE: 1 }).profile(),
].map((each) => each.waive('prefix-caching', cached).agg(tp1).context(1024).conc([1, 4]).eval('gsm8k', shortEval));

const routed = [
  sglang().name('cpu-sglang-router').agg(tp1.workers(2)).conc([1, 8]),
  vllm().name('cpu-vllm-router').agg(tp1.workers(2)).conc([1, 8]),
];

const spanning = [
  sglang(narrow).name('cpu-sglang-tp2').env({ SGLANG_CPU_OMP_THREADS_BIND: '0|1' }).agg(tp2).conc(2),
  vllm(narrow).name('cpu-vllm-tp2').agg(tp2).conc(2),
  vllm(narrow).name('cpu-vllm-dep2').model(moe).agg(dep2).frontend('vllm-router').conc(8),
];

const disaggregated = [
  sglang(narrow).name('cpu-sglang-mooncake').disagg(pd).transfer('mooncake').conc(2),
  vllm(narrow).name('cpu-vllm-nixl').disagg(pd).transfer('nixl').conc(2),
  // Both prefill workers are on one node, so they need a bootstrap port each.
  vllm()
    .name('cpu-vllm-mooncake')
    .disagg({ prefill: tp1.workers(2), decode: tp1 })
    .transfer('mooncake')
    .frontend('vllm-router', { flags: { policy: 'round_robin' } })
    .conc(2),
];

const underDynamo = [
  sglang().name('cpu-dynamo-sglang').agg(tp1).frontend('dynamo', dynamo).conc([1, 2]),
  vllm(narrow).name('cpu-dynamo-vllm').disagg(pd).transfer('mooncake').frontend('dynamo', dynamo).conc(2),
];

const replay = vllm(contained)
  .name('cpu-vllm-replay')
  .agg(tp1)
  .context(2048)
  .agentic({ traces: { file: './.cache/tiny/traces.jsonl' }, durationSeconds: 5, warmupsPerLane: 1 })
  .conc(2);

// An engine takes half a minute to start on an idle machine, and several on a busy one.
export default [...sweeps, ...routed, ...spanning, ...disaggregated, ...underDynamo, replay].map((benchmark) =>
  benchmark.slurm({ readySeconds: 900 }),
);
