import { z } from 'zod';
import type { Engine, RoleFacts } from '../../dsl/engines/engine.js';
import { limits } from '../../dsl/limits.js';
import { type Role, type RoleName, roleName, roleSchema } from '../../dsl/schema/deployment.js';
import { count, type JsonObject, line } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { takeEngineFlags, takeRoleEnv } from './values.js';

/** A role as its recipe has it, before any of its flags are put down to a layout. */
export interface RecipeRole extends Omit<Role, 'layout'> {
  readonly facts: RoleFacts;
}

/** What runs every role. */
export interface Host {
  readonly engine: Engine;
  readonly options: JsonObject;
  readonly gpusPerNode: number;
}

const size = count.max(limits.gpus);

function takeRole(fields: Fields, name: RoleName, host: Host, prefill?: RecipeRole): RecipeRole {
  const { engine, options, gpusPerNode } = host;
  const at = (key: string): string => `roles.${name}.${key}`;
  if (fields.peek(at('engine')))
    fields.refuse(at('engine'), 'cannot be imported, as a benchmark has one engine. Move it to the top level.');
  const workers = fields.need(at('workers'), size);
  const nodes = fields.take(
    at('nodes'),
    z.union([size, z.literal('colocate')], 'must be a number of nodes, or colocate'),
  );
  const evenShare = typeof nodes === 'number' ? Math.floor((nodes * gpusPerNode) / workers) : prefill?.gpus;
  const gpus = fields.take(at('gpus'), size) ?? evenShare ?? gpusPerNode;
  if (gpus < 1 || gpus > limits.gpus)
    fields.refuse(at('workers'), `would get ${gpus} GPUs each. Check them and the nodes.`);
  const settings = {
    flags: takeEngineFlags(fields, at('args'), engine),
    env: takeRoleEnv(fields, at('env'), engine.name),
    gpus,
  };
  return {
    name,
    workers,
    nodes,
    ...settings,
    image: fields.take(at('container'), line),
    extraArgs: fields.take(at('extra_args'), roleSchema.shape.extraArgs),
    kvEvents: fields.take(at('kv_events'), roleSchema.shape.kvEvents) || undefined,
    facts: engine.read({ ...settings, options }),
  };
}

export function takeRoles(fields: Fields, host: Host): RecipeRole[] {
  const names = roleName.options.filter((name) => fields.peek(`roles.${name}`));
  if (names.join() !== 'agg' && names.join() !== 'prefill,decode') {
    fields.refuse('roles', `has ${names.join(' and ') || 'no workers'}. Give either agg, or both prefill and decode.`);
  }
  const first = takeRole(fields, names[0]!, host);
  return names[1] ? [first, takeRole(fields, names[1], host, first)] : [first];
}
