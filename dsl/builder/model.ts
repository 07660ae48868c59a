import type { z } from 'zod';
import { frozen } from '../data.js';
import { type Model, modelSchema } from '../schema/model.js';
import { parse } from '../schema/parse.js';

export type ModelOptions = z.input<typeof modelSchema>;

/** Describes a model: `defineModel({ id: 'Qwen/Qwen3-32B', prefix: 'qwen3', precision: 'bf16' })`. */
export function defineModel(options: ModelOptions): Model {
  return frozen(parse(modelSchema, options, 'model'));
}
