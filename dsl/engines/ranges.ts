/** Limits on numbers that no catalogue holds, read by hand from each engine's source. */
import type { Bounds } from '../flags/catalogue.js';
import type { FlagSet } from '../flags/flag-set.js';
import type { EngineName } from '../schema/deployment.js';

export interface Range extends Bounds {
  /** The first release that enforces it. Without one, no release can serve with such a value. */
  readonly from?: string;
  /** Whether the engine uses the value at all. Default: always. */
  applies?(flags: FlagSet): boolean;
}

const count: Range = { ge: 1 };
const share: Range = { gt: 0, le: 1 };
const notNegative: Range = { ge: 0 };

/** The low-latency dispatchers mark a finished rank with 1024, so none may send more tokens than that. */
const dispatchBuffer = (backend: string): Range => ({
  le: 1024,
  from: '0.5.8',
  applies: (flags) => flags.text('moe-a2a-backend') === backend && flags.text('deepep-mode') === 'low_latency',
});

/** By a flag's canonical name, the path of a nested key, or a variable's name. */
export const ranges: Readonly<Record<EngineName, Readonly<Record<string, Range>>>> = {
  sglang: {
    // A cap on tokens sizes the pool in its place.
    'mem-fraction-static': { ...share, applies: (flags) => flags.get('max-total-tokens') === undefined },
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
    'kv_cache_config.max_util_for_resume': share,
    'kv_cache_config.max_gpu_total_bytes': notNegative,
    'kv_cache_config.max_attention_window': count,
    'kv_cache_config.tokens_per_block': count,
    'kv_cache_config.avg_seq_len': count,
    'cache_transceiver_config.kv_transfer_timeout_ms': count,
    max_batch_size: count,
    max_num_tokens: count,
  },
  atom: { 'gpu-memory-utilization': share, 'max-num-seqs': count, 'max-num-batched-tokens': count },
  llamacpp: {},
};
