import type { z } from 'zod';
import { frozen } from '../data.js';
import { type Cluster, clusterSchema } from '../schema/cluster.js';
import { parse } from '../schema/parse.js';
import type { Preset } from './preset.js';

/**
 * A cluster's hardware, Slurm settings and folders. Only the name is required. A path that starts with `./` is relative
 * to the folder that holds `generated/`.
 */
export type ClusterOptions = z.input<typeof clusterSchema>;

/** A cluster's facts, and the preset that its benchmarks start from. */
export interface ClusterProfile<P extends Preset | undefined = Preset | undefined> {
  readonly facts: Cluster;
  readonly preset: P;
}

/**
 * Describes a Slurm cluster of your own, for `cluster()`. Besides the options below it takes a `preset`, which its
 * benchmarks then start from. On a login node, `benchsmith init --from-slurm` drafts this call.
 *
 * @example
 * ```ts
 * const lab = defineCluster({
 *   name: 'lab',
 *   gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 },
 *   slurm: { partition: 'gpu', gpuRequest: 'gres' },
 * });
 * cluster(lab).model('dsr1-fp8').engine('sglang').image('lmsysorg/sglang:v0.5.16-cu130')
 *   .agg(tp8).fixedSeq(1024, 1024).conc(64);
 * ```
 * The script has:
 * ```sh
 * #SBATCH --gres=gpu:8
 * #SBATCH --partition=gpu
 * ```
 */
export function defineCluster<P extends Preset | undefined = undefined>(
  options: ClusterOptions & {
    /** The model, engine and settings that benchmarks on this cluster start from. Default: none. */
    readonly preset?: P;
  },
): ClusterProfile<P> {
  const { preset, ...facts } = options;
  return Object.freeze({ facts: frozen(parse(clusterSchema, facts, 'cluster')), preset: preset as P });
}
