import { z } from 'zod';
import { clusterPath } from './cluster.js';
import { count, line, name } from './values.js';

const lengths = z.array(z.number().min(1));

const gigabytes = z.number().nonnegative();

/** A checkpoint's size in GB of 10^9 bytes, by how each part spreads over a worker's GPUs. */
const weights = z.strictObject({
  /** The checkpoint that was sized. A model spread under another id or precision is not judged by these figures. */
  of: z.strictObject({ id: line, precision: name }).optional(),
  /** Routed experts, which spread over all ranks. */
  experts: gigabytes.default(0),
  /** What attention TP divides, and DP attention repeats. */
  split: gigabytes,
  /** What every rank holds. */
  whole: gigabytes.default(0),
  /** The MTP layer, which only speculation loads. */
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
  index: z.strictObject({ layers: count, size: count }).optional(),
  /** Further layers, which keep only the last so many tokens. */
  window: z.strictObject({ layers: count, tokens: count }).optional(),
  /** Further layers, which keep `heads` x `size` x `size` values for each request. */
  linear: z.strictObject({ layers: count, heads: count, size: count }).optional(),
};

/** What the model keeps for each token. */
const cache = z.discriminatedUnion('kind', [
  /** A key and a value for each of `kvHeads`. */
  z.strictObject({ kind: z.literal('heads'), headSize: count, ...anyCache }),
  /** One row for all heads, as in MLA: the latent rank plus the rotary size. */
  z.strictObject({ kind: z.literal('latent'), rowSize: count, ...anyCache }),
  /** Bytes over all layers: for every token, and for one that is still in the window. */
  z.strictObject({ kind: z.literal('compressed'), bytes: count, windowBytes: count, ...anyCache }),
]);

export const modelSchema = z.strictObject({
  /** The Hugging Face id. Results carry it even when the weights are local. */
  id: line,
  /** InferenceX's short name, such as `dsr1`. */
  prefix: name,
  precision: name,
  /** Local weights. Default: the cluster's entry for this id or alias, else the Hub. */
  path: clusterPath.optional(),
  /** A key of `model_paths` in srt-slurm's cluster file, written as the recipe's model path. */
  alias: line.optional(),
  /** A Hub id or folder for the client's tokenizer. Default: the model itself. */
  tokenizer: line.optional(),
  /** For a model with no Jinja chat template. */
  chatEncoder: z.enum(['deepseek-v4']).optional(),
  /** The least passing score, by eval suite. */
  thresholds: z.record(line, z.number().min(0).max(1)).default({}),
  /** Golden acceptance lengths for 1, 2, 3... drafted tokens, by draft model or else by speculation method. */
  acceptance: z.record(line, z.strictObject({ thinking: lengths.optional(), plain: lengths.optional() })).optional(),
  /** The facts below are optional. A check that needs a missing one is skipped. */
  maxContext: count.optional(),
  /** The context that config.json gives, which engines take by default. Unlike `maxContext`, it sizes no eval. */
  nativeContext: count.optional(),
  /** The first of config.json's `architectures`. */
  architecture: line.optional(),
  attentionHeads: count.optional(),
  /** Left out for latent attention, whose cache has no heads. */
  kvHeads: count.optional(),
  /** The routed experts of one layer. */
  experts: count.optional(),
  /** It has no experts. */
  dense: z.boolean().optional(),
  expertWidth: count.optional(),
  quantBlock: count.optional(),
  weights: weights.optional(),
  cache: cache.optional(),
});

export type Model = z.infer<typeof modelSchema>;
export type Weights = z.infer<typeof weights>;
export type Cache = z.infer<typeof cache>;
