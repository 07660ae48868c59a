import type { Server, Subject } from './engines/engine.js';
import { engines } from './engines/index.js';
import { FlagSet } from './flags/flag-set.js';
import { place } from './placement/place.js';
import type { Allocation } from './schema/allocation.js';
import type { Role } from './schema/deployment.js';

function serverOf({ deployment }: Allocation, role: Role): Server {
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

const known = new WeakMap<Allocation, readonly Server[]>();

/** The allocation's roles, read once for all checks. */
export function serversOf(allocation: Allocation): readonly Server[] {
  const servers = known.get(allocation) ?? allocation.deployment.roles.map((role) => serverOf(allocation, role));
  known.set(allocation, servers);
  return servers;
}

/** The role that writes the answer: decode, or the only one. */
export function generatingServer(allocation: Allocation): Server {
  return serversOf(allocation).at(-1)!;
}

export function subjectOf(allocation: Allocation): Subject {
  return {
    allocation,
    servers: serversOf(allocation),
    // Few checks ask for it.
    get placement() {
      return place(allocation);
    },
  };
}
