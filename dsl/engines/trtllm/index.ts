import { FlagSet, omit } from '../../flags/flag-set.js';
import { largest } from '../checking.js';
import type { Engine, SrtEngine } from '../engine.js';
import { checkOf } from '../rules.js';
import { compileCaches } from './compile-caches.js';
import { launch } from './launch.js';
import { acceptedDrafts, lower } from './lower.js';
import { memory } from './memory.js';
import { read } from './read.js';
import { table } from './rules.js';

const srt: SrtEngine = {
  server: { type: 'trtllm_serve' },
  knobs: ['sequential_node_start', 'numa_cpu_bind'],
  legacy: {
    knobs: ['publish_events_and_metrics', 'sequential_node_start', 'numa_memory_bind'],
    fixed: { publish_metrics: false },
    // 1.x names the model after its folder.
    adjust: ({ engineOptions }) => ({ engineOptions: omit(engineOptions, (option) => option === 'served_model_name') }),
  },
  demands: {
    "needs numa_cpu_bind for numa_memory_bind 'local'": ({ deployment }) =>
      deployment.engineOptions.numa_memory_bind === 'local' && !deployment.engineOptions.numa_cpu_bind,
  },
  limit: ({ cluster, servers }) =>
    cluster.srtLayout === 'legacy' &&
    servers.some(({ role: { gpus } }) => cluster.gpu && gpus > cluster.gpu.perNode && gpus % cluster.gpu.perNode > 0) &&
    'srt-slurm 1.x starts a TensorRT-LLM worker that spans nodes only on whole nodes.',
};

/** Its "flags" are the keys of a YAML file, so they have one spelling, and `false` and `null` mean what they say. */
export const trtllm: Engine = {
  name: 'trtllm',
  title: 'TensorRT-LLM',
  framework: 'trt',
  flagStyle: 'file',
  backend: 'openai',
  checksModelName: false,
  toolParser: { remedy: "Add '--tool_parser' and its name to the role's extraArgs." },
  compileCaches,
  graphs: {
    flags: ['cuda_graph_config'],
    unit: 'requests',
    capsEachRank: true,
    size: (flags) =>
      largest(['batch_sizes', 'max_batch_size'].map((key) => flags.object('cuda_graph_config')[key] ?? 0)),
  },
  srt,
  checks: { layout: [checkOf(table)] },
  frontends: ['none', 'trtllm-serve', 'dynamo'],
  options: ['served_model_name', 'publish_metrics', 'publish_events_and_metrics', 'numa_memory_bind'],
  mpi: true,
  defaultFrontend: ({ disagg, workers }) => (disagg ? 'trtllm-serve' : workers > 1 ? 'dynamo' : 'none'),
  canonicalFlag: (flag) => flag,
  lower,
  finish: (flags) => flags,
  forEval: ({ flags, env }, context) => ({
    flags: new FlagSet(flags).atLeast('max_seq_len', context).flags,
    env: omit(env, (name) => name === acceptedDrafts),
  }),
  read,
  launch,
  programs: [
    { script: 'trtllm-serve', lastCall: 'click' },
    { module: 'dynamo.trtllm', lastCall: 'parse_known_args', ownFlags: '--trtllm.' },
  ],
  memory,
  proofs: ({ deployment: { roles } }) => ({
    // Served with return_perf_metrics. Its token counts rise only as a request ends.
    page: '/prometheus/metrics',
    counters: { requests: ['trtllm_request_success_total'] },
    gap: roles.length > 1 ? 'No counter of KV transfers is known for TensorRT-LLM.' : undefined,
  }),
  // trtllm-serve shows its queue only with iteration stats, which srtctl turns off.
  workerProbes: () => [],
};
