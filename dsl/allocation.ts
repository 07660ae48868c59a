/** Questions that many readers ask of an allocation. */
import { sum } from './data.js';
import type { RoleFacts, Server, Subject } from './engines/engine.js';
import { engines } from './engines/index.js';
import { FlagSet } from './flags/flag-set.js';
import { place } from './placement/place.js';
import type { Allocation } from './schema/allocation.js';
import type { Deployment, Role } from './schema/deployment.js';
import { isProfile } from './schema/stage.js';
import { heldGpusPerNode } from './slurm-request.js';

/** Labels, fingerprints and checks all ask, and reading a role's flags is slow. */
const known = new WeakMap<Role, { readonly deployment: Deployment; readonly facts: RoleFacts }>();

export function factsOf({ deployment }: Allocation, role: Role): RoleFacts {
  const last = known.get(role);
  if (last?.deployment === deployment) return last.facts;
  const facts = engines[deployment.engine].read({ ...role, options: deployment.engineOptions });
  known.set(role, { deployment, facts });
  return facts;
}

export function isEvalOnly({ stages }: Allocation): boolean {
  return stages.every(({ kind }) => kind === 'eval');
}

/** The allocation as it would be without `.profile()`, unless that is all that it runs. */
export function withoutProfiles(allocation: Allocation): Allocation {
  const stages = allocation.stages.filter((stage) => !isProfile(stage));
  const deployment = { ...allocation.deployment, profiledSteps: undefined };
  return stages.length > 0 ? { ...allocation, deployment, stages } : allocation;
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

/** The GPUs that a job keeps from others, and so pays for. */
export function heldGpus(allocation: Allocation): number {
  return allocation.server || allocation.prepares
    ? 0
    : sum(place(allocation).components.map((part) => part.nodes * heldGpusPerNode(allocation, part)));
}

/** The most that a job can cost: its GPUs until the time limit. */
export function gpuHours(allocation: Allocation): number {
  return (heldGpus(allocation) * secondsOf(allocation.slurm.timeLimit)) / 3600;
}

export function serverOf({ deployment }: Allocation, role: Role): Server {
  const engine = engines[deployment.engine];
  const flags = engine.parsed?.(role.flags) ?? role.flags;
  const env = { ...role.env, ...deployment.env };
  const written = new Map(Object.keys(role.flags).map((flag) => [engine.canonicalFlag(flag), flag]));
  return {
    ...engine.read({ flags, env, gpus: role.gpus, options: deployment.engineOptions }),
    role,
    flags: new FlagSet(flags, engine.canonicalFlag),
    env,
    spelling: (...names) => names.map((name) => written.get(engine.canonicalFlag(name))).find(Boolean),
  };
}

/** Throws a `Problem` if the workers do not fit. */
export function subjectOf(allocation: Allocation): Subject {
  const servers = allocation.deployment.roles.map((role) => serverOf(allocation, role));
  return { ...allocation, servers, placement: place(allocation) };
}
