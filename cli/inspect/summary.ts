import { gpuHours, workerGpus } from '../../dsl/allocation.js';
import { place } from '../../dsl/placement/place.js';
import { lengthsName, topologyName } from '../../dsl/resolve/labels.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Stage } from '../../dsl/schema/stage.js';

export interface Summary {
  readonly name: string;
  readonly benchmark: string;
  readonly axes?: Allocation['axes'];
  readonly source: string;
  readonly cluster: string;
  readonly topology: string;
  readonly nodes: number;
  readonly gpus: number;
  /** The ceiling: all the nodes' GPUs until the time limit. */
  readonly gpuHours: number;
  /** The concurrencies at which throughput is measured. */
  readonly points: readonly number[];
  readonly evals: readonly {
    readonly suite: string;
    readonly conc: readonly number[];
    readonly threshold: number | null;
  }[];
}

export function summaryOf(allocation: Allocation): Summary {
  const { name, benchmark, axes, source, cluster, deployment, stages } = allocation;
  return {
    name,
    benchmark,
    axes,
    source,
    cluster: cluster.name,
    topology: topologyName(deployment.roles),
    nodes: place(allocation).nodes,
    gpus: workerGpus(allocation),
    gpuHours: gpuHours(allocation),
    points: stages.flatMap((stage) => (stage.kind === 'eval' ? [] : stage.conc)),
    evals: stages.flatMap((stage) =>
      stage.kind === 'eval' ? [{ suite: stage.suite, conc: stage.conc, threshold: stage.threshold }] : [],
    ),
  };
}

export function describeStage(stage: Stage): string {
  const at = stage.conc.length > 0 ? ` at ${stage.conc.join(' ')}` : '';
  if (stage.kind === 'fixedSeq') return lengthsName(stage.isl, stage.osl) + at;
  if (stage.kind === 'eval')
    return `${stage.suite}${at} (${stage.threshold === null ? 'ungated' : `>= ${stage.threshold}`})`;
  return (stage.kind === 'custom' ? stage.type : stage.kind) + at;
}
