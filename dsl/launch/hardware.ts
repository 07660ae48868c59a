import { Problem } from '../problem.js';
import type { Cluster, Gpu } from '../schema/cluster.js';
import type { Role } from '../schema/deployment.js';

/** The GPUs of the nodes that a role runs on, if they have any. */
export function gpuOf(cluster: Cluster, { hardware }: Pick<Role, 'hardware'>): Gpu | undefined {
  if (hardware === undefined) return cluster.gpu;
  const gpu = cluster.hardware[hardware]?.gpu;
  if (gpu) return gpu;
  const known = Object.keys(cluster.hardware).join(', ') || 'none';
  throw new Problem(
    'unknown-hardware',
    `Cluster ${cluster.name} has no hardware named ${hardware} (it has: ${known}). Add it to the cluster's hardware.`,
  );
}

export const maskVariable = (gpu: Gpu): string =>
  gpu.vendor === 'amd' ? 'ROCR_VISIBLE_DEVICES' : 'CUDA_VISIBLE_DEVICES';
