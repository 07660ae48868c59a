import { merge } from '../data.js';
import { defined, objectOf } from '../engines/flag-set.js';
import { gpusOf } from '../engines/lowering.js';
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

/** `.srt()` is merged over the recipe, so there the model and workers that run are those that it names. */
export function withRawFields<T extends Pick<Allocation, 'model' | 'deployment' | 'srt'>>(job: T): T {
  const model = objectOf(job.srt.model);
  const roles = job.deployment.roles.map((role) => {
    const {
      workers,
      gpus,
      args: flags,
      container: image = model.container,
    } = objectOf(objectOf(job.srt.roles)[role.name]);
    return merge(role, defined({ workers, gpus, flags, image }));
  });
  const id = /^hf:(.+)/.exec(String(model.path))?.[1] ?? job.model.id;
  return { ...job, model: { ...job.model, id }, deployment: { ...job.deployment, roles } };
}

/** The labels of a stage's results. Variables, file names and InferenceX's fields are all outputs of these. */
export function labelsFor(allocation: Allocation, stage: Stage = allocation.stages[0]!): Labels {
  const asRun = withRawFields(allocation);
  const { prefill, decode } = poolsOf(asRun);
  const { multinode } = allocation.labels;
  return {
    ...rowOf(asRun, stage),
    'recipe-fingerprint': fingerprintOf(allocation),
    benchmark: allocation.benchmark,
    multinode,
    prefill: multinode ? prefill : onOneNode(prefill),
    decode,
    gpus: prefill.gpus + decode.gpus,
  };
}

/** InferenceX's single-node jobs have one copy of the model. Ours may have several, which only their GPUs show. */
export const onOneNode = (pool: Pool): Pool => ({ ...pool, workers: Math.ceil(pool.gpus / gpusOf(pool)) });

/** The runner without InferenceX's mark for a whole cluster. */
export const runnerName = ({ runner }: Labels): string => runner.replace(/^cluster:/, '');
