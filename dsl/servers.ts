import type { RoleFacts } from './engines/engine.js';
import { engines } from './engines/index.js';
import { withDottedKeysFolded } from './engines/vllm/flags.js';
import { FlagSet } from './flags/flag-set.js';
import type { Allocation } from './schema/allocation.js';
import type { EngineName, Role } from './schema/deployment.js';
import type { Env } from './schema/values.js';

/** One role as its engine will see it. */
export interface Server extends RoleFacts {
  readonly role: Role;
  readonly flags: FlagSet;
  /** The job's variables included. */
  readonly env: Env;
  /** The first of these flags that the role sets, as the role spells it. */
  spelling(...flags: string[]): string | undefined;
}

function serverOf({ deployment }: Allocation, role: Role): Server {
  const engine = engines[deployment.engine];
  const flags = engine.name === 'vllm' ? withDottedKeysFolded(role.flags) : role.flags;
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

/** The allocation's roles, read once for all checks. With `engine`, none unless that is the engine. */
export function serversOf(allocation: Allocation, engine?: EngineName): readonly Server[] {
  if (engine && engine !== allocation.deployment.engine) return [];
  const servers = known.get(allocation) ?? allocation.deployment.roles.map((role) => serverOf(allocation, role));
  known.set(allocation, servers);
  return servers;
}

/** The role that writes the answer: decode, or the only one. */
export function generatingServer(allocation: Allocation): Server {
  return serversOf(allocation).at(-1)!;
}

/** The tokens that one request puts through the model in a decode step. */
export function tokensPerStep({ speculation, flags }: Server): number {
  if (!speculation) return 1;
  return flags.number('speculative-num-draft-tokens') ?? (speculation.steps ?? 1) + 1;
}
