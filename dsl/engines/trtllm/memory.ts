import { FlagSet } from '../../flags/flag-set.js';
import type { MemoryTraits } from '../engine.js';
import { gib, gpuOutOfMemory, positive, reshaping } from '../memory.js';

const name = 'free_gpu_memory_fraction';
/** A rough allowance for the peak of its trial run, which no source gives. */
const trialGib = 12;

export const memory: MemoryTraits = {
  budget(server) {
    const obstacle = reshaping(server, 'model_kwargs');
    if (obstacle) return obstacle;
    const config = new FlagSet(server.flags.object('kv_cache_config'));
    const tokens = positive(config, 'max_tokens');
    const mostGib = (positive(config, 'max_gpu_total_bytes') ?? Infinity) / gib;
    const at = server.spelling('kv_cache_config');
    return {
      fraction: { name, at, given: config.number(name), usual: 0.9, most: 0.9, isOfRest: true },
      storage: {
        type: config.text('dtype'),
        stateValueBytes: config.text('mamba_ssm_cache_dtype')?.endsWith('16') ? 2 : 4,
      },
      expectedPool: (fraction, total, weights) => Math.min(fraction * (total - weights - trialGib), mostGib),
      tokenCap: tokens ? { name: 'max_tokens', tokens } : undefined,
    };
  },
  hostCache({ flags }) {
    const bytes = positive(new FlagSet(flags.object('kv_cache_config')), 'host_cache_size');
    return bytes ? { name: 'host_cache_size', gib: bytes / gib } : undefined;
  },
  // A trial run makes a small pool first, which its figure for the weights includes.
  logged: {
    weightsGib: { pattern: /after loading model weights \(inside torch\).*: ([\d.]+) GiB/, take: 'most' },
    poolGib: { pattern: /Allocated ([\d.]+) GiB for max tokens in paged KV cache/, take: 'last' },
    poolTokens: { pattern: /for max tokens in paged KV cache \((\d+)\)/, take: 'last' },
  },
  remedies: [
    {
      error: /could not be created: (Model|Draft model for speculative decoding)\b(?! resources)/,
      advice: "The weights are larger than the worker's GPUs. Raise its tp or pp, or lower max_num_tokens.",
    },
    {
      error: /could not be created: .*temporary for KV cache size estimation/,
      advice: "The trial run ran out, before the KV pool was sized. Lower max_num_tokens, or raise the worker's tp.",
    },
    {
      error: new RegExp(`insufficient GPU memory|${gpuOutOfMemory.source}`),
      advice: `More room is needed beside the KV pool. Lower ${name} in kv_cache_config, or max_num_tokens.`,
    },
  ],
};
