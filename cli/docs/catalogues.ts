/** The sections of the DSL's reference that list the built-in clusters and models. */
import { clusters } from '../../dsl/catalogue/clusters.js';
import { memoryGibOf } from '../../dsl/catalogue/gpus.js';
import { models } from '../../dsl/catalogue/models.js';
import { code, table } from './markdown.js';

const clusterRows = Object.values(clusters).map(({ facts: { name, gpu, runner }, preset }) => [
  code(name),
  gpu ? code(gpu.type) : 'None',
  String(gpu?.perNode ?? ''),
  String((gpu && memoryGibOf(gpu)) ?? ''),
  runner?.replace('cluster:', '') ?? '',
  preset ? `${code(preset.model.id)} on ${code(preset.engine)}` : '',
]);

const modelRows = Object.entries(models).map(([name, { id, precision, weights }]) => [
  code(name),
  code(id),
  precision,
  weights ? (weights.experts + weights.split + weights.whole).toFixed(0) : 'unknown',
]);

export const catalogues = [
  {
    title: 'Built-in clusters',
    summary: 'The names that `cluster()` takes',
    blocks: [
      "These are most of InferenceX's Slurm clusters, and `local`, which is any Slurm cluster without GPUs. " +
        'The memory is what engines report for one GPU, which is under the advertised size.',
      table(['Name', 'GPU', 'GPUs per node', 'Memory, GiB', "InferenceX's name", 'Preset'], clusterRows),
      [
        "- The profiles come from InferenceX's runner list and launchers. No source gives `paths.project` or `paths.inferencex`, so check those against your site.",
        '- The clusters from `h100-dgxc` down were in use until August 2026.',
        "- InferenceX's two runners without Slurm, mi325x-tw and rtx6000pro-lat, have no profile.",
        '- InferenceX validated the settings of the `mi355x` preset on hardware, with prefill and decode both `tp8` or both `dep8`. Other layouts follow the same rules, but were not validated.',
      ].join('\n'),
    ],
  },
  {
    title: 'Built-in models',
    summary: 'The names that `.model()` takes',
    blocks: [
      'These are the models that InferenceX benchmarks. A value is `unknown` where no public source gives it. ' +
        'A model of unknown size gets no check of its KV pool. Sizes leave out the MTP layer.',
      table(['Name', 'Hugging Face id', 'Precision', 'Weights, GB'], modelRows),
    ],
  },
] as const;
