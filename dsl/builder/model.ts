import type { z } from 'zod';
import { frozen } from '../data.js';
import { type Model, modelSchema } from '../schema/model.js';
import { parse } from '../schema/parse.js';

/** A model's name and labels, and the facts that checks use. A check that needs a missing fact is skipped. */
export type ModelOptions = z.input<typeof modelSchema>;

/**
 * Describes a model, for `.model()` or a preset. `benchsmith model` writes this call from a `config.json`.
 *
 * @example
 * ```ts
 * const qwen = defineModel({ id: 'Qwen/Qwen3-32B', prefix: 'qwen3', precision: 'bf16' });
 * cluster('h200').model(qwen).engine('vllm').image('vllm/vllm-openai:v0.21.0').agg(tp2).fixedSeq(1024, 1024).conc(64);
 * ```
 * The script has:
 * ```sh
 * MODEL=Qwen/Qwen3-32B
 * MODEL_PREFIX=qwen3
 * PRECISION=bf16
 * ```
 */
export function defineModel(options: ModelOptions): Model {
  return frozen(parse(modelSchema, options, 'model'));
}
