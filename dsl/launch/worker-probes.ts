import { engines } from '../engines/index.js';
import { dynamoWorkerProbes } from '../frontends/dynamo.js';
import type { Allocation } from '../schema/allocation.js';
import type { WorkerProbe } from './launch.js';

/** What to ask of each `SRT_*_ENDPOINTS` entry between points: first a drain, then a flush. */
export function workerProbes({ deployment }: Allocation): WorkerProbe[] {
  return deployment.frontend.kind === 'dynamo'
    ? dynamoWorkerProbes
    : engines[deployment.engine].workerProbes(deployment);
}

/** A drain only reads, so a probe that posts is the flush. */
export function flushesCache(allocation: Allocation): boolean {
  return workerProbes(allocation).some(({ body }) => body !== undefined);
}
