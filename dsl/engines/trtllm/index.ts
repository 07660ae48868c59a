import { FlagSet, omit } from '../../flags/flag-set.js';
import type { Engine } from '../engine.js';
import { launch } from './launch.js';
import { acceptedDrafts, lower } from './lower.js';
import { read } from './read.js';

/** Its "flags" are the keys of a YAML file, so they have one spelling, and `false` and `null` mean what they say. */
export const trtllm: Engine = {
  name: 'trtllm',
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
  proofs: ({ deployment: { roles } }) => ({
    // Served with return_perf_metrics. Its token counts rise only as a request ends.
    page: '/prometheus/metrics',
    counters: { requests: ['trtllm_request_success_total'] },
    gap: roles.length > 1 ? 'No counter of KV transfers is known for TensorRT-LLM.' : undefined,
  }),
  // trtllm-serve shows its queue only with iteration stats, which srtctl turns off.
  workerProbes: () => [],
};
