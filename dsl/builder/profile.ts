import type { z } from 'zod';
import { frozen } from '../data.js';
import { type Cluster, clusterSchema } from '../schema/cluster.js';
import { type Model, modelSchema } from '../schema/model.js';
import { parse } from '../schema/parse.js';
import type { Preset } from './preset.js';

export type ClusterOptions = z.input<typeof clusterSchema>;
export type ModelOptions = z.input<typeof modelSchema>;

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

/** Describes a model: `defineModel({ id: 'Qwen/Qwen3-32B', prefix: 'qwen3', precision: 'bf16' })`. */
export function defineModel(options: ModelOptions): Model {
  return frozen(parse(modelSchema, options, 'model'));
}
