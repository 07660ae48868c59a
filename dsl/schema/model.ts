import { z } from 'zod';
import { clusterPath } from './cluster.js';
import { count, line, name } from './values.js';

const lengths = z.array(z.number().min(1));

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
  attentionHeads: count.optional(),
  /** It has no experts. */
  dense: z.boolean().optional(),
  expertWidth: count.optional(),
  quantBlock: count.optional(),
});

export type Model = z.infer<typeof modelSchema>;
