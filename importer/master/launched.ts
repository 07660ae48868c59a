// A recipe as it runs, which is not always as its file has it: InferenceX's launcher changes it first.
import { canonicalJson, mapValues, merge } from '../../dsl/data.js';
import type { Engine, Lowered, RoleIntent } from '../../dsl/engines/engine.js';
import { engineNamed } from '../../dsl/engines/index.js';
import { oneGpu } from '../../dsl/engines/lowering.js';
import { type RoleName, roleName } from '../../dsl/schema/deployment.js';
import type { Json } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { blockOf, isObject, leavesOf, parseObject, valueAt, withValue } from '../../dsl/srt/json.js';
import { upgraded } from '../../dsl/srt/upgrade.js';
import type { Source } from '../sources.js';

/** What an engine adds to a plain speculating worker for one more wish. */
function addedBy(engine: Engine, wish: Partial<RoleIntent>, image?: string): Required<Omit<Lowered, 'services'>> {
  const plain: RoleIntent = { role: 'agg', layout: oneGpu, image, speculation: { method: 'mtp', steps: 1 } };
  const [before, after] = [engine.lower(plain), engine.lower({ ...plain, ...wish })];
  const beyond = (part: 'flags' | 'env' | 'options') =>
    leavesOf(after[part] ?? {})
      .filter(([path, value]) => canonicalJson(valueAt(before[part], path)) !== canonicalJson(value))
      .reduce((all, [path, value]) => withValue(all, path, value), {});
  return { flags: beyond('flags'), env: beyond('env'), options: beyond('options') };
}

function simulate(fields: Fields, role: RoleName, engine: Engine, acceptance: number): void {
  const [args, env] = [`roles.${role}.args`, `roles.${role}.env`];
  const written = blockOf(fields.peek(args));
  const flags = mapValues(written, (value) => parseObject(value) ?? value);
  if (!engine.read({ flags, env: {}, gpus: 1 }).speculation) return;
  const added = addedBy(engine, { acceptance });
  const changed = Object.entries(added.flags).map(([flag, value]): [string, Json] => {
    const spelling = Object.keys(flags).find((one) => engine.canonicalFlag(one) === engine.canonicalFlag(flag)) ?? flag;
    return [spelling, isObject(value) ? JSON.stringify(merge(flags[spelling], value)) : value];
  });
  fields.set(args, { ...written, ...Object.fromEntries(changed) });
  if (Object.keys(added.env).length > 0) fields.set(env, { ...blockOf(fields.peek(env)), ...added.env });
}

function countWorkers(fields: Fields, role: RoleName, { entry, isFragment }: Source): void {
  const label = entry?.workers[role];
  if (label && isFragment && !entry.config.multinode)
    fields.set(`roles.${role}.gpus`, fields.peek(`roles.${role}.gpus`) ?? label.tp * label.pp * label['pcp-size']);
  if ((fields.peek(`roles.${role}.workers`) ?? undefined) !== undefined) return;
  fields.set(`roles.${role}.workers`, label?.['num-worker'] ?? 1);
  const complaint = 'is missing, so srtctl would start none. It is imported as 1: change that with .workers().';
  if (!label) fields.warn('no-workers', `roles.${role}.workers`, complaint);
}

/** In schema 2, with what its master entry sets and what its engine's release needs. */
export function launched(source: Source): Fields {
  const fields = upgraded(source);
  const unlessSet = (field: string, value: Json | undefined): void => fields.set(field, fields.peek(field) ?? value);
  const { entry, acceptance } = source;
  const roles = roleName.options.filter((role) => isObject(fields.peek(`roles.${role}`)));
  for (const role of roles) countWorkers(fields, role, source);
  unlessSet('slurm.partition', entry?.settings.SLURM_PARTITION || undefined);
  if (entry?.point.power) {
    fields.set('telemetry.enabled', true);
    fields.set('telemetry.required', entry.scenario['require-power'] ?? false);
  }

  const engine = engineNamed(String(fields.peek('engine.type')));
  if (!engine?.srt) return fields;
  if (acceptance !== undefined) for (const role of roles) simulate(fields, role, engine, acceptance);
  // The launchers pin a srtctl as old as the image, which gave workers their GPUs in the way that it takes.
  const { options } = addedBy(engine, { gpusPerNode: 1 }, String(fields.peek('model.container')));
  for (const [knob, value] of Object.entries(options)) unlessSet(`engine.${knob}`, value);
  return fields;
}
