import { gpuHours, workerGpus } from '../../dsl/allocation.js';
import { unlessEmpty } from '../../dsl/data.js';
import { place } from '../../dsl/placement/place.js';
import { topologyName } from '../../dsl/resolve/labels.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Objectives } from '../../dsl/schema/search.js';
import { isLaterRound, isProfile, searchOf } from '../../dsl/schema/stage.js';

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
  readonly searches?: readonly { readonly conc: readonly number[]; readonly meet: readonly Objectives[] }[];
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
    points: stages.flatMap((stage) =>
      stage.kind === 'eval' || isLaterRound(stage) || isProfile(stage) || searchOf(stage) ? [] : stage.conc,
    ),
    searches: unlessEmpty(
      stages.flatMap((stage) => {
        const search = searchOf(stage);
        return search ? { conc: [search.from, ...stage.conc], meet: search.meet } : [];
      }),
    ),
    evals: stages.flatMap((stage) =>
      stage.kind === 'eval' ? [{ suite: stage.suite, conc: stage.conc, threshold: stage.threshold }] : [],
    ),
  };
}
