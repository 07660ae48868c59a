import { tp8 } from 'benchsmith';
import { cases, on, sglang, vllm } from './support.js';

const tagged = (tag) => sglang.image(`lmsysorg/sglang:${tag}`);
const site = (overrides, tag = 'v0.5.14') => on('sglang', `lmsysorg/sglang:${tag}`, overrides);
const threeNodes = sglang.agg(tp8.workers(3));
const sized = site({ slurm: { directives: { 'cpus-per-task': '72' } } });
const sizedRanks = on('trtllm', 'nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18', {
  slurm: { directives: { 'cpus-per-task': '72' } },
});

cases(
  [
    'a misspelt engine knob',
    'warning unknown-srt-field',
    vllm.engine('vllm', { conector: 'nixl' }),
    vllm.engine('vllm', { connector: 'nixl' }),
  ],
  [
    'a misspelt field of a role',
    'warning unknown-srt-field',
    vllm.srt({ roles: { agg: { critcal: false } } }),
    vllm.srt({ roles: { agg: { critical: false } } }),
  ],
  [
    'a token in a variable',
    'warning written-secret',
    sglang.env({ HF_TOKEN: 'hf_abcdef' }),
    sglang.secrets('HF_TOKEN').client({ env: { OPENAI_API_KEY: 'EMPTY' } }),
  ],
  [
    'a setup script that is not there',
    'warning missing-script',
    sglang.setupScript('./pach.sh'),
    sglang.setupScript('/site/patch.sh'),
  ],
  ['a mount over the logs', 'warning shadowed-mount', sglang.mount('/a', '/logs'), sglang.mount('/a', '/logs-old')],
  [
    'weights named by a flag that is dropped',
    'warning ignored-flag',
    sglang.flags({ 'model-path': '/other' }),
    sglang.flags({ 'model-path': '/model/' }),
  ],
  [
    'a frontend type that srtctl lacks',
    'warning unknown-srt-field',
    sglang.srt({ frontend: { type: 'dynamo.' } }),
    sglang.srt({ frontend: { type: 'smg' } }),
  ],
  ['a moving tag', 'warning mutable-image', tagged('nightly-cu130'), tagged('nightly-cu130-426e59f')],
  ['a tag with no version', 'warning mutable-image', tagged('latest'), tagged(`latest@sha256:${'0'.repeat(64)}`)],
  [
    'an alias that the cluster lacks',
    'warning mutable-image',
    sglang.image('dynamo-sglang'),
    sglang.image('/images/dynamo-sglang.sqsh'),
  ],
  [
    "the client's image",
    'warning mutable-image',
    sglang.client({ image: 'python' }),
    sglang.client({ image: 'python:3.12' }),
  ],
  ['an Arm image on x86', 'error image-platform', tagged('v0.5.14-arm64'), site({ arch: 'aarch64' }, 'v0.5.14-arm64')],
  [
    'a ROCm image on NVIDIA',
    'error image-platform',
    tagged('v0.5.14-rocm720'),
    site({ gpu: { vendor: 'amd' } }, 'v0.5.14-rocm720'),
  ],
  [
    'a replay longer than the job',
    'error time-limit',
    sglang.agentic().slurm({ timeLimit: '60' }),
    sglang.agentic().slurm({ timeLimit: '2:01:00' }),
  ],
  [
    'a readiness deadline that fills the job',
    'warning time-limit',
    sglang.slurm({ timeLimit: '30' }),
    sglang.slurm({ timeLimit: '30', readySeconds: 900 }),
  ],
  [
    'a segment that does not divide',
    'error slurm-directive',
    threeNodes.slurm({ directives: { segment: 2 } }),
    threeNodes.slurm({ directives: { segment: 1 } }),
  ],
  [
    'too few nodes',
    'error slurm-directive',
    threeNodes.slurm({ directives: { nodes: 2 } }),
    threeNodes.slurm({ directives: { nodes: 3 } }),
  ],
  [
    "another cluster's CPU count",
    'warning slurm-directive',
    sized.slurm({ directives: { 'cpus-per-task': 144 } }),
    sized.slurm({ directives: { 'cpus-per-task': 64 } }),
  ],
  [
    "more CPUs for all of a node's ranks than the cluster's",
    'warning slurm-directive',
    sizedRanks.slurm({ directives: { 'cpus-per-task': 72 } }),
    sizedRanks.slurm({ directives: { 'cpus-per-task': 9 } }),
  ],
  [
    'a shared node with no CPUs',
    'warning default-share',
    site({ slurm: { exclusive: false, directives: { mem: '64G' } } }),
    site({ slurm: { exclusive: false, directives: { mem: '64G', 'cpus-per-gpu': '8' } } }),
  ],
  [
    'a shared node with no memory',
    'warning default-share',
    site({ slurm: { exclusive: false, directives: { 'cpus-per-task': '8' } } }),
    site({ slurm: { directives: { 'cpus-per-task': '8' } } }),
  ],
  [
    'a misspelt recipe block',
    'warning unknown-srt-field',
    sglang.srt({ profilling: {} }),
    sglang.srt({ profiling: { type: 'nsys' } }),
  ],
  [
    "a fork's field",
    'warning unknown-srt-field',
    sglang.srt({ telemetry: { provider: 'x' } }),
    sglang.srt({ environment: { provider: 'x' } }),
  ],
  [
    'an unknown cluster key',
    'warning unknown-srt-field',
    site({ srt: { output_folder: '/x' } }),
    site({ srt: { output_dir: '/x' } }),
  ],
);
