/** A Slurm cluster with no GPUs and no containers, for trying the whole pipeline on a CPU. */
import { defineModel } from '../builder/model.js';
import { definePreset } from '../builder/preset.js';
import { defineCluster } from '../builder/profile.js';

/** Random weights, which `npm run demo` writes. Its answers mean nothing. */
const tinyModel = defineModel({
  id: 'tiny-random',
  prefix: 'tiny',
  precision: 'fp32',
  path: './.cache/tiny/model.gguf',
  tokenizer: './.cache/tiny/tokenizer',
  maxContext: 16_384,
});

export const local = defineCluster({
  name: 'local',
  containers: 'none',
  // With no GPUs to keep them apart, two jobs would share a node and want the same port.
  slurm: { exclusive: true, gpuRequest: 'none', timeLimit: '02:00:00' },
  preset: definePreset({
    model: tinyModel,
    engine: 'llamacpp',
    // More threads only wait for each other on a model this small.
    flags: { threads: 1 },
    // llama.cpp is driven through its chat endpoint, where the server applies the template.
    fixedSeq: { chatTemplate: false },
    slurm: { readySeconds: 300 },
  }),
});
