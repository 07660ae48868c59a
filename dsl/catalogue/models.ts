/** The models that InferenceX benchmarks, with its GSM8K thresholds and golden acceptance lengths (August 2026). */
import { defineModel, type ModelOptions } from '../builder/model.js';
import { Problem } from '../problem.js';
import type { Model } from '../schema/model.js';
import { shapeOf } from './shapes.js';

type Family = Omit<ModelOptions, 'id' | 'precision'>;

const dsr1: Family = { prefix: 'dsr1', thresholds: { gsm8k: 0.91 }, maxContext: 163_840 };
const dsv4: Family = {
  prefix: 'dsv4',
  chatEncoder: 'deepseek-v4',
  thresholds: { gsm8k: 0.91 },
  acceptance: {
    mtp: {
      thinking: [1.79, 2.27, 2.49, 2.54, 2.55, 2.55, 2.54, 2.58],
      plain: [1.92, 2.61, 2.97, 3, 3.1, 3.16, 3, 3.11],
    },
  },
};
const dsv4August: Family = {
  ...dsv4,
  acceptance: { dspark: { thinking: [1.84, 2.51, 3.01, 3.36, 3.61, 3.77, 3.73, 3.47] } },
};
const qwen35: Family = {
  prefix: 'qwen3.5',
  thresholds: { gsm8k: 0.94 },
  acceptance: {
    mtp: {
      thinking: [1.93, 2.73, 3.39, 3.97, 4.41, 4.8, 5.04, 5.21],
      plain: [1.92, 2.7, 3.33, 3.83, 4.2, 4.48, 4.73, 4.71],
    },
  },
};
const glm52: Family = {
  prefix: 'glm5.2',
  acceptance: { mtp: { thinking: [1.84, 2.5, 2.99, 3.33, 3.61, 3.78, 3.91, 4.06] } },
};
const kimiK3: Family = {
  prefix: 'kimik3',
  acceptance: {
    // Measured with probabilistic drafts and block rejection, as InferenceX's recipes run it.
    dspark: { thinking: [1.85, 2.51, 3, 3.36, 3.62, 3.75, 3.84, 4] },
    'dspark:greedy': { thinking: [1.84, 2.45, 2.87, 3.22, 3.44, 3.54, 3.78, 3.88] },
  },
};
const minimaxM3: Family = {
  prefix: 'minimaxm3',
  acceptance: {
    eagle3: {
      thinking: [1.78, 2.38, 2.83, 3.11, 3.35, 3.45, 3.53, 3.74],
      plain: [1.84, 2.52, 2.93, 3.41, 3.59, 3.57, 3.85, 4.06],
    },
    'Inferact/MiniMax-M3-EAGLE3-GQA': {
      thinking: [1.79, 2.39, 2.78, 3.02, 3.21, 3.3, 3.52, 3.51],
      plain: [1.83, 2.46, 2.97, 3.29, 3.72, 3.76, 3.75, 3.93],
    },
  },
};

const model = (family: Family, precision: string, id: string): Model =>
  defineModel({ ...family, ...shapeOf(id, precision), precision, id });

/**
 * The built-in models, by the names that `.model()` takes. Spread one into `defineModel()` to change it. A model keeps
 * its preset as long as its `id` and `precision` stay the same.
 *
 * @example
 * ```ts
 * const staged = defineModel({ ...models.dsv4, path: '/data/dsv4' });
 * cluster('mi355x').model(staged).engine('sglang').agg(tp8).fixedSeq(8192, 1024).conc(64);
 * ```
 * The script has:
 * ```sh
 * add_mount /data/dsv4 /model
 * ```
 */
export const models = {
  'dsr1-fp8': model(dsr1, 'fp8', 'deepseek-ai/DeepSeek-R1-0528'),
  'dsr1-nvfp4': model(dsr1, 'fp4', 'nvidia/DeepSeek-R1-0528-NVFP4-v2'),
  'dsr1-mxfp4': model(dsr1, 'fp4', 'amd/DeepSeek-R1-0528-MXFP4-v2'),
  dsv4: model(dsv4, 'fp4', 'deepseek-ai/DeepSeek-V4-Pro'),
  'dsv4-fp8': model(dsv4, 'fp8', 'deepseek-ai/DeepSeek-V4-Pro'),
  'dsv4-0813': model(dsv4August, 'fp4', 'deepseek-ai/DeepSeek-V4-Pro-0813'),
  'qwen3.5-fp8': model(qwen35, 'fp8', 'Qwen/Qwen3.5-397B-A17B-FP8'),
  'qwen3.5-nvfp4': model(qwen35, 'fp4', 'nvidia/Qwen3.5-397B-A17B-NVFP4'),
  'qwen3.5-mxfp4': model(qwen35, 'fp4', 'amd/Qwen3.5-397B-A17B-MXFP4'),
  'qwen3.8next-fp8': model({ prefix: 'qwen3.8next' }, 'fp8', 'Qwen/Qwen3.8-Flash-Next-FP8'),
  'glm5.1-fp8': model({ prefix: 'glm5.1', thresholds: { gsm8k: 0.93 } }, 'fp8', 'zai-org/GLM-5.1-FP8'),
  'glm5.2-fp8': model(glm52, 'fp8', 'zai-org/GLM-5.2-FP8'),
  'glm5.2-nvfp4': model(glm52, 'fp4', 'nvidia/GLM-5.2-NVFP4'),
  'glm5.2-mxfp4': model(glm52, 'fp4', 'amd/GLM-5.2-MXFP4'),
  'kimik2.6-nvfp4': model({ prefix: 'kimik2.6' }, 'fp4', 'nvidia/Kimi-K2.6-NVFP4'),
  kimik3: model(kimiK3, 'fp4', 'moonshotai/Kimi-K3'),
  'minimaxm3-fp8': model(minimaxM3, 'fp8', 'MiniMaxAI/MiniMax-M3-MXFP8'),
  'minimaxm3-nvfp4': model(minimaxM3, 'fp4', 'nvidia/MiniMax-M3-NVFP4'),
  'minimaxm3-mxfp4': model(minimaxM3, 'fp4', 'amd/MiniMax-M3-MXFP4'),
  'musespark-nvfp4': model({ prefix: 'musespark' }, 'fp4', 'meta-models/Muse-Spark-Open-816B-A42B-NVFP4'),
  // No source gives the precision of these four, so their label says so. Spread one to set it.
  dsv41flash: model({ prefix: 'dsv41flash' }, 'unknown', 'deepseek-ai/DeepSeek-V4.1-Flash'),
  'glm5.3': model({ prefix: 'glm5.3' }, 'unknown', 'zai-org/GLM-5.3'),
  'kimik3.1': model({ prefix: 'kimik3.1' }, 'unknown', 'moonshotai/Kimi-K3.1-Pro'),
  minimaxm31flash: model({ prefix: 'minimaxm31flash' }, 'unknown', 'MiniMaxAI/MiniMax-M3.1-Flash'),
};

export type ModelName = keyof typeof models;

export function modelNamed(given: ModelName | Model): Model {
  if (typeof given !== 'string') return defineModel(given);
  if (Object.hasOwn(models, given)) return models[given];
  const names = Object.keys(models).join(', ');
  throw new Problem('unknown-model', `There is no model called ${given}. Choose from ${names}, or use defineModel().`);
}
