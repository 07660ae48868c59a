/** Chooses the jobs to run. A kind is an engine, a frontend, a way of installing Dynamo and a workload. */
import { launchOf } from '../../dsl/assembly/launch-of.js';
import { groupBy } from '../../dsl/data.js';
import { dynamoRelease } from '../../dsl/frontends/dynamo/release.js';
import type { Allocation } from '../../dsl/schema/allocation.js';

export interface Sized {
  readonly allocation: Allocation;
  readonly nodes: number;
  readonly processes: number;
}

export function sized(allocation: Allocation): Sized {
  const { components, phases } = launchOf(allocation);
  const nodes = components.reduce((sum, component) => sum + component.nodes, 0);
  return { allocation, nodes, processes: phases.flatMap((phase) => phase.processes).length };
}

function installOf({ kind, dynamo = {} }: Allocation['deployment']['frontend']): string {
  if (kind !== 'dynamo' || dynamo.install === false) return 'image';
  if (dynamo.commit) return 'commit';
  if (dynamo.wheel) return 'wheel';
  return dynamoRelease(dynamo)!.includes('.dev') ? 'nightly' : 'release';
}

function kindOf({ deployment: { engine, frontend }, stages }: Allocation): string {
  const workload = stages[0]!.kind;
  // An eval installs Dynamo as its benchmark does.
  return [engine, frontend.kind, ...(workload === 'eval' ? [] : [installOf(frontend)]), workload].join(' ');
}

/** The smallest job of each kind, and the largest of all. */
export function chosen(jobs: readonly Sized[]): Map<string, Allocation> {
  const bySize = jobs.toSorted((a, b) => a.nodes - b.nodes || a.processes - b.processes).map((job) => job.allocation);
  const kinds = [...groupBy(bySize, kindOf)].map(([kind, [smallest]]) => [kind, smallest] as const);
  const largest = bySize.at(-1)!;
  return new Map(kinds.some(([, each]) => each === largest) ? kinds : [...kinds, ['the largest', largest]]);
}
