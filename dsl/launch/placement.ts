import { Problem } from '../problem.js';
import type { Cluster, Gpu } from '../schema/cluster.js';
import type { Role, RoleName } from '../schema/deployment.js';
import type { Component } from './launch.js';

/** A worker's part of one node. Nodes are numbered from 0 in the job's own order. */
export interface Share {
  readonly node: number;
  readonly gpus: readonly number[];
}

export interface PlacedWorker {
  readonly role: RoleName;
  /** Counted within its role. */
  readonly index: number;
  /** The first is its leader. */
  readonly shares: readonly [Share, ...Share[]];
}

/** Where srt-slurm puts everything in a job. */
export interface Placement {
  /** All of the job's nodes, dedicated ones included. */
  readonly nodes: number;
  /** The nodes set aside for each role. 0 for a colocated one. */
  readonly roleNodes: Readonly<Partial<Record<RoleName, number>>>;
  readonly components: readonly Component[];
  /** Those that are not dedicated to something else, idle ones included. */
  readonly workerNodes: readonly number[];
  readonly workers: readonly PlacedWorker[];
  readonly head: number;
  /** Runs etcd, NATS and the Mooncake master. */
  readonly infra: number;
  readonly frontend: number;
  readonly client: number;
}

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
