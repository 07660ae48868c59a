import { gpusOf } from '../engines/lowering.js';
import type { Allocation } from '../schema/allocation.js';
import type { Stage } from '../schema/stage.js';
import { type Pool, poolsOf, type Row, rowOf, type Worker } from './row.js';

/** What a result is filed under: its row, with the physical facts that a row leaves out. */
export interface Labels extends Omit<Row, keyof Worker | 'prefill' | 'decode' | 'conc'> {
  readonly benchmark: string;
  readonly multinode: boolean;
  readonly prefill: Pool;
  readonly decode: Pool;
  readonly gpus: number;
}

/** The labels of a stage's results. Variables, file names and InferenceX's fields are all outputs of these. */
export function labelsFor(allocation: Allocation, stage: Stage = allocation.stages[0]!): Labels {
  const [row, { prefill, decode }] = [rowOf(allocation, stage), poolsOf(allocation)];
  const { multinode } = allocation.labels;
  return {
    ...row,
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
