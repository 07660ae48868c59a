import { merge } from '../data.js';
import type { RoleFacts } from '../engines/engine.js';
import { FlagSet } from '../engines/flag-set.js';
import { engines } from '../engines/index.js';
import type { Allocation } from '../schema/allocation.js';
import type { EngineName, Role } from '../schema/deployment.js';
import type { Env, Flags, Json } from '../schema/values.js';

/** One role as its engine will see it. */
export interface Server extends RoleFacts {
  readonly role: Role;
  readonly flags: FlagSet;
  /** The job's variables included. */
  readonly env: Env;
  /** The first of these flags that the role sets, as the role spells it. */
  spelling(...flags: string[]): string | undefined;
}

/** vLLM reads `a.b: 1` as `a: {"b": 1}`, in place of any `a` that is given whole. */
function withDottedKeysFolded(flags: Flags): Flags {
  const objects = Object.entries(flags)
    .filter(([flag]) => flag.includes('.'))
    .map(([flag, value]) => flag.split('.').reduceRight<Json>((inner, key) => ({ [key]: inner }), value));
  return { ...flags, ...objects.reduce<Flags>(merge, {}) };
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
