import type { z } from 'zod';
import { frozen } from '../data.js';
import { type Cluster, clusterSchema } from '../schema/cluster.js';
import { parse } from '../schema/parse.js';
import type { Preset } from './preset.js';

export type ClusterOptions = z.input<typeof clusterSchema>;

/** A cluster's facts, and the preset that its benchmarks start from. */
export interface ClusterProfile<P extends Preset | undefined = Preset | undefined> {
  readonly facts: Cluster;
  readonly preset: P;
}

/** Describes a cluster: `defineCluster({ name: 'lab', gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 } })`. */
export function defineCluster<P extends Preset | undefined = undefined>(
  options: ClusterOptions & { readonly preset?: P },
): ClusterProfile<P> {
  const { preset, ...facts } = options;
  return Object.freeze({ facts: frozen(parse(clusterSchema, facts, 'cluster')), preset: preset as P });
}
