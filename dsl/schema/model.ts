import { z } from 'zod';
import { clusterPath } from './cluster.js';
import { count, line, name } from './values.js';

const lengths = z.array(z.number().min(1));

const gigabytes = z.number().nonnegative();

/** A checkpoint's size in GB of 10^9 bytes, by how each part spreads over a worker's GPUs. */
const weights = z.strictObject({
  /** The checkpoint that was sized. If you copy the model with another id or precision, these sizes are ignored. */
  of: z
    .strictObject({
      /** The checkpoint's Hub id. */
      id: line,
      /** Its precision. */
      precision: name,
    })
    .optional(),
  /** The routed experts, which spread over all ranks. Default: 0. */
  experts: gigabytes.default(0),
  /** What attention TP divides, and DP attention repeats. */
  split: gigabytes,
  /** What every rank holds. Default: 0. */
  whole: gigabytes.default(0),
  /** The MTP layer, which only speculation loads. Default: 0. */
  draft: gigabytes.default(0),
  /** The part of `split` that is MXFP8, which Hopper holds as BF16. */
  widened: gigabytes.optional(),
  /** Kernels may pad each rank's slice of an expert to a multiple of this width. */
  paddedTo: count.optional(),
});

const anyCache = {
  /** The layers that keep every token. */
  layers: count,
  /** The checkpoint names an FP8 cache, which engines then use unasked. */
  fp8: z.boolean().optional(),
  /** The keys by which sparse attention picks tokens. */
  index: z
    .strictObject({
      /** How many layers keep such keys. */
      layers: count,
      /** The values in one key. */
      size: count,
    })
    .optional(),
  /** Further layers, which keep only the last so many tokens. */
  window: z
    .strictObject({
      /** How many layers have a window. */
      layers: count,
      /** The tokens in the window. */
      tokens: count,
    })
    .optional(),
  /** Further layers, which keep `heads` x `size` x `size` values for each request. */
  linear: z
    .strictObject({
      /** How many layers have linear attention. */
      layers: count,
      /** The heads of one layer. */
      heads: count,
      /** The size of one head. */
      size: count,
    })
    .optional(),
};

/** What the model keeps for each token. */
const cache = z.discriminatedUnion('kind', [
  /** A key and a value for each of `kvHeads`. */
  z.strictObject({
    /**
     * `heads` keeps a key and a value for each of `kvHeads`. `latent` keeps one row for all heads, as MLA does.
     * `compressed` is given in bytes.
     */
    kind: z.literal('heads'),
    /** For `heads`, the size of one head. */
    headSize: count,
    ...anyCache,
  }),
  /** One row for all heads, as in MLA: the latent rank plus the rotary size. */
  z.strictObject({
    /** One row for all heads, as in MLA. */
    kind: z.literal('latent'),
    /** For `latent`, the latent rank plus the rotary size. */
    rowSize: count,
    ...anyCache,
  }),
  /** Bytes over all layers: for every token, and for one that is still in the window. */
  z.strictObject({
    /** A cache that is given in bytes. */
    kind: z.literal('compressed'),
    /** For `compressed`, the bytes of every token, over all layers. */
    bytes: count,
    /** For `compressed`, the bytes of a token that is still in the window, over all layers. */
    windowBytes: count,
    ...anyCache,
  }),
]);

export const modelSchema = z.strictObject({
  /** The Hugging Face id. Results carry it even when the weights are local. */
  id: line,
  /** The short name in results and file names, such as InferenceX's `dsr1`. */
  prefix: name,
  /** The precision in results and file names, such as `fp8`. */
  precision: name,
  /** Local weights. Default: the cluster's entry for this id or alias, else the Hub. */
  path: clusterPath.optional(),
  /**
   * A key of `model_paths` in srt-slurm's cluster file, written as the recipe's model path. One that the cluster's
   * `paths.models` lacks draws the warning `unknown-alias`.
   */
  alias: line.optional(),
  /** A Hub id or folder for the client's tokenizer. Default: the model itself. */
  tokenizer: line.optional(),
  /** The prompt encoder of a model with no Jinja chat template. Only the `inferencex` client can apply it. */
  chatEncoder: z.enum(['deepseek-v4']).optional(),
  /** The least passing score, by eval suite. Default: the suite's own. */
  thresholds: z.record(line, z.number().min(0).max(1)).default({}),
  /**
   * Measured acceptance lengths for `simulateAcceptance`, by draft model or else by method. A key like `dspark:greedy`
   * holds for that `draft_sample_method` of vLLM, whose default is `greedy`. The built-in ones are InferenceX's
   * measurements.
   */
  acceptance: z
    .record(
      line,
      z.strictObject({
        /** The lengths for 1, 2, 3... drafted tokens. They are used unless a replay has `thinking: false`. */
        thinking: lengths.optional(),
        /** The lengths for a replay with `thinking: false`. */
        plain: lengths.optional(),
      }),
    )
    .optional(),
  /** The longest context that the model supports. It also bounds an eval's default context. */
  maxContext: count.optional(),
  /** The context that config.json gives, which engines take by default. Unlike `maxContext`, it sizes no eval. */
  nativeContext: count.optional(),
  /** The first of config.json's `architectures`. */
  architecture: line.optional(),
  /** The attention heads of one layer. */
  attentionHeads: count.optional(),
  /** The key-value heads of one layer. Leave it out for latent attention, whose cache has no heads. */
  kvHeads: count.optional(),
  /** The routed experts of one layer. */
  experts: count.optional(),
  /** `true` says that the model has no experts. */
  dense: z.boolean().optional(),
  /** The intermediate size of one routed expert. */
  expertWidth: count.optional(),
  /** The block size of its quantisation. Each rank's slice of an expert must be a multiple of it. */
  quantBlock: count.optional(),
  /**
   * The checkpoint's size in GB of 10^9 bytes, for the memory checks.
   *
   * The checks work out two sizes for each role's KV pool. The ceiling is the most that it can be, and decides the
   * error `no-kv-pool`. The likely pool allows for overheads, and decides the warning `small-kv-pool`. Below, `T` is
   * the GPU's memory, `W` the weights on one GPU, and `f` the engine's memory fraction.
   *
   * | Engine | `f` | Ceiling | Likely pool |
   * | --- | --- | --- | --- |
   * | SGLang | `mem-fraction-static` | `f·T − W` | `f·(T − 3 GiB) − W` |
   * | vLLM | `gpu-memory-utilization` | `f·T − W` | `f·T − W − 6 GiB`, or 3 GiB on one GPU |
   * | ATOM | `gpu-memory-utilization` | `f·T − W` | `(f − 0.02)·T − W − 6 GiB` |
   * | TensorRT-LLM | `free_gpu_memory_fraction` | `f·(T − W)` | `f·(T − W − 12 GiB)`, where 12 is a rough allowance |
   *
   * For the likely pool, `W` is 2% larger, and counts the MTP layer and what kernels pad or widen. A separate draft
   * model is not counted.
   *
   * Nothing is checked if the size of the model or the GPU is unknown. Nor is it if a flag moves weights to the host,
   * quantises them as they load, or changes the model's shape. `benchsmith explain NAME` says which.
   */
  weights: weights.optional(),
  /**
   * What the model keeps for each token, for the memory checks. Of the engines, only SGLang gets a token count for a
   * `compressed` cache, such as DeepSeek-V4's.
   */
  cache: cache.optional(),
});

/** A model, as `defineModel()` returns it. */
export type Model = z.infer<typeof modelSchema>;
export type Weights = z.infer<typeof weights>;
export type Cache = z.infer<typeof cache>;
