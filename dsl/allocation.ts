/** Questions that many readers ask of an allocation. */
import { sum } from './data.js';
import type { RoleFacts } from './engines/engine.js';
import { engines } from './engines/index.js';
import { place } from './placement/place.js';
import type { Allocation } from './schema/allocation.js';
import type { Role } from './schema/deployment.js';

export function factsOf({ deployment }: Allocation, role: Role): RoleFacts {
  return engines[deployment.engine].read({ ...role, options: deployment.engineOptions });
}

export function isEvalOnly({ stages }: Allocation): boolean {
  return stages.every(({ kind }) => kind === 'eval');
}

/** The GPUs that workers use. */
export function workerGpus({ cluster, deployment }: Allocation): number {
  return cluster.gpu ? sum(deployment.roles.map(({ workers, gpus }) => workers * gpus)) : 0;
}

/** Reads any of Slurm's time formats. */
export function secondsOf(timeLimit: string): number {
  const [clock = '', days] = timeLimit.split('-').reverse();
  const parts = clock.split(':').map(Number);
  // Without days, one or two fields start at minutes.
  const [hours = 0, minutes = 0, seconds = 0] = days === undefined && parts.length < 3 ? [0, ...parts] : parts;
  return ((Number(days ?? 0) * 24 + hours) * 60 + minutes) * 60 + seconds;
}

/** The most that a job can cost: every GPU of its nodes until the time limit. */
export function gpuHours(allocation: Allocation): number {
  const gpus = sum(place(allocation).components.map(({ nodes, gpusPerNode }) => nodes * gpusPerNode));
  return (gpus * secondsOf(allocation.slurm.timeLimit)) / 3600;
}
