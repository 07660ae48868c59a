/**
 * The built-in models' shapes, from their config.json. Sizes are computed from the shapes and leave out norms and vision
 * towers, so they run a little under what engines log. What no public source gives is left out.
 */
import type { ModelOptions } from '../builder/model.js';

type Shape = Omit<ModelOptions, 'id' | 'prefix' | 'precision'>;
type Cached = Shape & Required<Pick<Shape, 'cache'>>;

const dsr1: Cached = {
  architecture: 'DeepseekV3ForCausalLM',
  nativeContext: 163_840,
  attentionHeads: 128,
  experts: 256,
  expertWidth: 2048,
  cache: { kind: 'latent', layers: 61, rowSize: 576 },
};
const dsv4: Cached = {
  architecture: 'DeepseekV4ForCausalLM',
  nativeContext: 1_048_576,
  attentionHeads: 128,
  kvHeads: 1,
  experts: 384,
  expertWidth: 3072,
  weights: { experts: 822.054, split: 25.134, whole: 3.528, draft: 13.945, paddedTo: 256 },
  cache: { kind: 'compressed', layers: 61, bytes: 5511, windowBytes: 54_824 },
};
const qwen35: Cached = {
  architecture: 'Qwen3_5MoeForConditionalGeneration',
  nativeContext: 262_144,
  attentionHeads: 32,
  kvHeads: 2,
  experts: 512,
  expertWidth: 1024,
  cache: { kind: 'heads', layers: 15, headSize: 256, linear: { layers: 45, heads: 64, size: 128 } },
};
const glm5 = (nativeContext: number, indexLayers: number): Cached => ({
  architecture: 'GlmMoeDsaForCausalLM',
  nativeContext,
  attentionHeads: 64,
  experts: 256,
  expertWidth: 2048,
  cache: { kind: 'latent', layers: 78, rowSize: 576, index: { layers: indexLayers, size: 128 } },
});
const glm52 = glm5(1_048_576, 21);
const kimiK26: Cached = {
  architecture: 'KimiK25ForConditionalGeneration',
  nativeContext: 262_144,
  attentionHeads: 64,
  experts: 384,
  expertWidth: 2048,
  cache: { kind: 'latent', layers: 61, rowSize: 576 },
};
const minimaxM3: Cached = {
  architecture: 'MiniMaxM3SparseForConditionalGeneration',
  nativeContext: 1_048_576,
  attentionHeads: 64,
  kvHeads: 4,
  experts: 128,
  expertWidth: 3072,
  cache: { kind: 'heads', layers: 60, headSize: 128, index: { layers: 57, size: 128 } },
};

const withFp8Cache = (shape: Cached): Cached => ({ ...shape, cache: { ...shape.cache, fp8: true } });

const shapes: Readonly<Record<string, Shape>> = {
  'deepseek-ai/DeepSeek-R1-0528': {
    ...dsr1,
    quantBlock: 128,
    weights: { experts: 653.909, split: 17.94, whole: 1.136, draft: 11.608 },
  },
  'nvidia/DeepSeek-R1-0528-NVFP4-v2': {
    ...withFp8Cache(dsr1),
    weights: { experts: 367.824, split: 16.494, whole: 2.06, draft: 23.216 },
  },
  'amd/DeepSeek-R1-0528-MXFP4-v2': {
    ...dsr1,
    weights: { experts: 347.389, split: 26.675, whole: 2.06, draft: 23.216 },
  },
  'deepseek-ai/DeepSeek-V4-Pro': dsv4,
  'deepseek-ai/DeepSeek-V4-Pro-0813': dsv4,
  'deepseek-ai/DeepSeek-V4.1-Flash': {
    architecture: 'DeepseekV41ForCausalLM',
    attentionHeads: 64,
    experts: 384,
    expertWidth: 2304,
  },
  'Qwen/Qwen3.5-397B-A17B-FP8': { ...qwen35, weights: { experts: 386.547, split: 11.705, whole: 0.252, draft: 6.593 } },
  'nvidia/Qwen3.5-397B-A17B-NVFP4': {
    ...withFp8Cache(qwen35),
    weights: { experts: 217.433, split: 19.341, whole: 0.252, draft: 13.187 },
  },
  'amd/Qwen3.5-397B-A17B-MXFP4': {
    ...qwen35,
    weights: { experts: 205.353, split: 19.341, whole: 0.252, draft: 13.187 },
  },
  'zai-org/GLM-5.1-FP8': {
    ...glm5(202_752, 78),
    quantBlock: 128,
    weights: { experts: 724.776, split: 18.931, whole: 2.224, draft: 9.951 },
  },
  'zai-org/GLM-5.2-FP8': {
    ...glm52,
    quantBlock: 128,
    weights: { experts: 724.776, split: 18.931, whole: 1.69, draft: 9.951 },
  },
  'nvidia/GLM-5.2-NVFP4': {
    ...withFp8Cache(glm52),
    weights: { experts: 407.686, split: 34.056, whole: 3.145, draft: 19.903 },
  },
  'amd/GLM-5.2-MXFP4': { ...glm52, weights: { experts: 385.037, split: 28.899, whole: 3.145, draft: 19.903 } },
  'zai-org/GLM-5.3': glm52,
  'nvidia/Kimi-K2.6-NVFP4': { ...withFp8Cache(kimiK26), weights: { experts: 570.761, split: 21.265, whole: 2.177 } },
  'moonshotai/Kimi-K3': {
    architecture: 'KimiK3ForConditionalGeneration',
    nativeContext: 1_048_576,
    attentionHeads: 96,
    experts: 896,
    expertWidth: 3072,
    weights: { experts: 1446.456, split: 101.967, whole: 11.489 },
    cache: { kind: 'latent', layers: 24, rowSize: 576, linear: { layers: 69, heads: 96, size: 128 } },
  },
  'MiniMaxAI/MiniMax-M3-MXFP8': {
    ...minimaxM3,
    weights: { experts: 426.032, split: 15.749, whole: 0.226, widened: 10.832 },
  },
  'nvidia/MiniMax-M3-NVFP4': {
    ...minimaxM3,
    weights: { experts: 232.381, split: 15.749, whole: 0.226, widened: 10.832 },
  },
  'amd/MiniMax-M3-MXFP4': { ...minimaxM3, weights: { experts: 219.471, split: 20.186, whole: 0.269 } },
  'meta-models/Muse-Spark-Open-816B-A42B-NVFP4': {
    architecture: 'MuseSparkForConditionalGeneration',
    nativeContext: 1_048_576,
    attentionHeads: 128,
    kvHeads: 16,
    experts: 256,
    expertWidth: 4096,
    weights: { experts: 486.405, split: 33.645, whole: 8.842 },
    cache: { kind: 'heads', layers: 16, headSize: 64, window: { layers: 46, tokens: 2048 } },
  },
};

export function shapeOf(id: string, precision: string): Shape {
  const shape = shapes[id] ?? {};
  return shape.weights ? { ...shape, weights: { of: { id, precision }, ...shape.weights } } : shape;
}
