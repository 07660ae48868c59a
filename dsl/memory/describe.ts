import { subjectOf } from '../allocation.js';
import type { Server, Subject } from '../engines/engine.js';
import type { Allocation } from '../schema/allocation.js';
import type { JsonObject } from '../schema/values.js';
import { capacityOf, estimate, longestRequest, replicasOf } from './estimate.js';

const tenths = (value: number): number => Math.round(value * 10) / 10;

function describeRole(subject: Subject, server: Server): JsonObject {
  const found = estimate(subject, server);
  if (typeof found === 'string') return { notEstimated: found };
  const { total, likely, ceiling } = found;
  const capacity = capacityOf(found, subject);
  const length = longestRequest(subject, server) ?? server.context ?? subject.model.nativeContext;
  const pools = replicasOf(server);
  return {
    gpuGib: total,
    weightsGib: tenths(likely.weights),
    poolGib: tenths(Math.max(likely.pool, 0)),
    poolCeilingGib: tenths(Math.max(ceiling.pool, 0)),
    poolsPerWorker: pools,
    ...(capacity ? { tokensPerPool: capacity.tokens } : { tokensNotEstimated: 'A token has no known cost here.' }),
    ...(capacity && length && { requestTokens: length, requestsPerWorker: pools * capacity.requests(length) }),
  };
}

/** Each role's likely memory, for `explain`. */
export function describeMemory(allocation: Allocation): JsonObject {
  const subject = subjectOf(allocation);
  return {
    note: 'Estimates, in GiB of one GPU. Peaks of activations and graphs cannot be predicted, so a job may still run out.',
    ...Object.fromEntries(subject.servers.map((server) => [server.role.name, describeRole(subject, server)])),
  };
}
