import { flags } from '../../dsl/checks/explanations/flags.js';
import { layout } from '../../dsl/checks/explanations/layout.js';
import { load } from '../../dsl/checks/explanations/load.js';
import { memory } from '../../dsl/checks/explanations/memory.js';
import { recipes } from '../../dsl/checks/explanations/recipes.js';
import { slurm } from '../../dsl/checks/explanations/slurm.js';
import { speculation } from '../../dsl/checks/explanations/speculation.js';
import { workloads } from '../../dsl/checks/explanations/workloads.js';
import { engineTopics } from '../../dsl/engines/explanations.js';
import type { Explanation, Topic } from '../../dsl/explanation.js';
import { frontendTopics } from '../../dsl/frontends/explanations.js';
import { importing } from '../../importer/explanations.js';
import { choosing } from './choosing.js';
import { jobs } from './jobs.js';
import { output } from './output.js';
import { results } from './results.js';
import { review } from './review.js';
import { setup } from './setup.js';

export const topics: readonly Topic[] = [
  ...[recipes, load, memory, layout, speculation, workloads, flags, slurm],
  ...engineTopics,
  ...frontendTopics,
  ...[output, choosing, jobs, results, review, importing, setup],
];

/** Every code that benchsmith prints in brackets. */
export const explanations: ReadonlyMap<string, Explanation> = new Map(
  topics.flatMap(({ codes }) => Object.entries(codes)),
);
