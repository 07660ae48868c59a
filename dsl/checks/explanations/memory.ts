import { onSglang } from '../../engines/examples.js';
import type { Topic } from '../../explanation.js';

export const memory: Topic = {
  title: 'Memory',
  codes: {
    'no-kv-pool': {
      severity: 'error',
      cause:
        "The weights leave too little of each GPU's memory for the KV cache, so the server cannot serve. " +
        'vLLM also refuses to start if the cache cannot hold one request of its full context. ' +
        'The message shows the sum.',
      example: 'DeepSeek-V4 at tp4 puts 200 GiB of weights on each H100.',
      recipe: onSglang("cluster('h100')", ".model('dsv4')", '.agg(tp4)'),
      remedy: 'Use the memory fraction, context or layout that the message names.',
      see: 'recipes.md#memory',
    },
    'small-kv-pool': {
      severity: 'warning',
      cause:
        'The KV cache is probably too small for this benchmark. Requests would wait or be preempted, ' +
        'or the server may not start. Either its estimated size cannot hold one request, ' +
        'or even its largest possible size holds under half of the concurrency.',
      example: 'DeepSeek-R1 gets 59% of each H200, which its weights nearly fill.',
      recipe: onSglang("cluster('h200')", ".flags({ 'mem-fraction-static': 0.59 })"),
      remedy: 'Use the memory fraction, context or layout that the message names, or lower the load.',
      see: 'recipes.md#memory',
    },
    'host-memory': {
      severity: 'warning',
      cause:
        'The ranks on one node pin more memory for offloaded KV cache than the node can spare. ' +
        "The limit is 96% of the cluster's `dramMib`, or 90% if the size is a ratio of the GPU's pool.",
      example: 'Eight ranks each take `hicache-ratio` 2 of a 170 GiB pool, on a 3 TB node.',
      remedy: 'Lower the size of the offload. The message says how much each rank may take.',
      see: 'reference/dsl.md#offload',
    },
  },
};
