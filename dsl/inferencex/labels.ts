import { merge } from '../data.js';
import { gpusOf } from '../engines/lowering.js';
import { defined, numberOf, objectOf } from '../flags/flag-set.js';
import { memoizeLast } from '../flags/memoize.js';
import type { Allocation } from '../schema/allocation.js';
import type { Stage } from '../schema/stage.js';
import { fingerprintOf } from './fingerprint.js';
import { type Pool, poolsOf, type Row, rowOf, type Worker } from './row.js';

/** What a result is filed under: its row, with the physical facts that a row leaves out. */
export interface Labels extends Omit<Row, keyof Worker | 'prefill' | 'decode' | 'conc'> {
  readonly benchmark: string;
  readonly multinode: boolean;
  readonly prefill: Pool;
  readonly decode: Pool;
  readonly gpus: number;
}

/** `.srt()` is merged over the recipe, so the model and workers that run are those that it names. */
export function withRawFields(allocation: Allocation): Allocation {
  if (!allocation.srt.model && !allocation.srt.roles) return allocation;
  const { path, container } = objectOf(allocation.srt.model);
  const roles = allocation.deployment.roles.map((role) => {
    const raw = objectOf(objectOf(allocation.srt.roles)[role.name]);
    const [workers, gpus, nodes] = [raw.workers, raw.gpus, raw.nodes].map(numberOf);
    return merge(role, defined({ workers, gpus, nodes, image: raw.container ?? container, flags: objectOf(raw.args) }));
  });
  return merge(allocation, { model: defined({ id: /^hf:(.+)/.exec(String(path))?.[1] }), deployment: { roles } });
}

/** The labels that a job's clients are told. The fingerprint would add a line to the review of every change. */
export function clientLabels(allocation: Allocation, stage: Stage = allocation.stages[0]!): Labels {
  return labelsOfStage(allocation, stage);
}

const labelsOfStage = memoizeLast((allocation: Allocation, stage: Stage): Labels => {
  const asRun = withRawFields(allocation);
  const { prefill, decode } = poolsOf(asRun);
  const { multinode } = allocation.labels;
  return {
    ...rowOf(asRun, stage),
    benchmark: allocation.benchmark,
    multinode,
    prefill: multinode ? prefill : onOneNode(prefill),
    decode,
    gpus: prefill.gpus + decode.gpus,
  };
});

/** The labels of a stage's results. Variables, file names and InferenceX's fields are all outputs of these. */
export function labelsFor(allocation: Allocation, stage?: Stage): Labels {
  return { ...clientLabels(allocation, stage), 'recipe-fingerprint': fingerprintOf(allocation) };
}

/** InferenceX's single-node jobs have one copy of the model. Ours may have several, which only their GPUs show. */
export const onOneNode = (pool: Pool): Pool => ({ ...pool, workers: Math.ceil(pool.gpus / gpusOf(pool)) });

/** The runner without InferenceX's mark for a whole cluster. */
export const runnerName = ({ runner }: Labels): string => runner.replace(/^cluster:/, '');
