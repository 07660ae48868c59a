import { posix } from 'node:path';
import { type FlagSet, objectOf } from '../flags/flag-set.js';
import type { Job } from '../launch/job.js';
import { localWeights } from '../launch/paths.js';
import { gpuOf } from '../launch/placement.js';
import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';
import type { Flags, JsonObject } from '../schema/values.js';

/** srtctl's name for a model that the recipe does not name. */
export function defaultServedName({ allocation }: Job): string {
  return posix.basename(localWeights(allocation) ?? allocation.model.id);
}

/** One name for all roles: the first that any of them sets. */
export function servedName(job: Job, flagSet: (flags: Flags) => FlagSet): string {
  const names = job.allocation.deployment.roles.map((role) => flagSet(role.flags).text('served-model-name'));
  return names.find((name) => name !== undefined) ?? defaultServedName(job);
}

/** Whether a worker has data-parallel replicas on more than one node. */
export function spreadsReplicas({ cluster }: Allocation, role: Role): boolean {
  return role.layout.dp > 1 && role.gpus > (gpuOf(cluster, role)?.perNode ?? Infinity);
}

export function kvEventsConfig({ kvEvents }: Role, port: number, defaults: JsonObject = {}): JsonObject | undefined {
  if (!kvEvents) return undefined;
  return { publisher: 'zmq', topic: 'kv-events', ...defaults, ...objectOf(kvEvents), endpoint: `tcp://*:${port}` };
}
