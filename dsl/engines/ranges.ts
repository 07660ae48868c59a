/** Limits on numbers that no catalogue holds, read by hand from each engine's source. */
import type { Bounds } from '../flags/catalogue.js';
import type { FlagSet } from '../flags/flag-set.js';
import type { EngineName } from '../schema/deployment.js';

export interface Range extends Bounds {
  /** The first release that enforces it. Without one, no release can serve with such a value. */
  readonly from?: string;
  /** Whether the engine uses the value at all. Default: always. */
  applies?(flags: FlagSet): boolean;
  /** Whether it may serve with this value all the same, which is then only a warning. */
  mayServe?(value: number, flags: FlagSet): boolean;
}

const count: Range = { ge: 1 };
const share: Range = { gt: 0, le: 1 };
const notNegative: Range = { ge: 0 };

/** These dispatchers mark a finished rank with 1024, and refuse a larger buffer in every mode. */
const dispatchBuffer = (backend: string): Range => ({
  le: 1024,
  from: '0.5.8',
  applies: (flags) => flags.text('moe-a2a-backend') === backend,
});

/** By a flag's canonical name, the path of a nested key, or a variable's name. */
export const ranges: Readonly<Record<EngineName, Readonly<Record<string, Range>>>> = {
  sglang: {
    'mem-fraction-static': {
      ...share,
      // A cap on tokens sizes the pool in its place.
      applies: (flags) => flags.get('max-total-tokens') === undefined,
      // With AITER, it takes 85% of what is given.
      mayServe: (value, flags) => value > 1 && value * 0.85 < 1 && flags.text('attention-backend') === 'aiter',
    },
    'max-total-tokens': count,
    'page-size': count,
    'stream-interval': count,
    'swa-full-tokens-ratio': share,
    'schedule-conservativeness': notNegative,
    'tokenizer-worker-num': count,
    'detokenizer-worker-num': count,
    'base-gpu-id': notNegative,
    'gpu-id-step': count,
    'ep-num-redundant-experts': notNegative,
    SGLANG_DEEPEP_NUM_MAX_DISPATCH_TOKENS_PER_RANK: dispatchBuffer('deepep'),
    SGLANG_MOONCAKE_EP_NUM_MAX_DISPATCH_TOKENS_PER_RANK: dispatchBuffer('mooncake'),
    SGLANG_NIXL_EP_NUM_MAX_DISPATCH_TOKENS_PER_RANK: dispatchBuffer('nixl'),
  },
  // The rest are in its catalogue, by release.
  vllm: { 'gpu-memory-utilization': share, 'max-num-seqs': count },
  trtllm: {
    stream_interval: count,
    'cuda_graph_config.max_batch_size': notNegative,
    'kv_cache_config.free_gpu_memory_fraction': { ge: 0, le: 1 },
    'kv_cache_config.cross_kv_cache_fraction': { ge: 0, le: 1 },
    'kv_cache_config.max_util_for_resume': { ge: 0, le: 1 },
    'kv_cache_config.max_gpu_total_bytes': notNegative,
    'kv_cache_config.max_attention_window': count,
    'kv_cache_config.tokens_per_block': count,
    'kv_cache_config.avg_seq_len': count,
    'cache_transceiver_config.kv_transfer_timeout_ms': count,
    max_batch_size: count,
    max_num_tokens: count,
  },
  atom: {
    // It checks no bound, and cuts the pool to the memory that is free.
    'gpu-memory-utilization': { ...share, mayServe: (value) => value > 1 && value < 2 },
    'max-num-seqs': count,
    'max-num-batched-tokens': count,
  },
  llamacpp: {},
};
