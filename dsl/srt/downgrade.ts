import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { engineNamed } from '../engines/index.js';
import { dynamoKey, dynamoRepository } from '../frontends/dynamo/recipe.js';
import { frontends } from '../frontends/index.js';
import { Unsupported } from '../problem.js';
import type { JsonObject } from '../schema/values.js';
import { Fields } from './fields.js';
import { frontendTypes } from './frontend-types.js';
import { blockOf, leavesOf } from './json.js';
import { dedicatedSwitches, legacyFields } from './legacy-names.js';
import { expandEngine } from './upgrade.js';

/** What no release of 1.x has, though recipes for its forks may name some of it. */
const newerField =
  /^(host_setup|post_eval|frontend\.(container_image|numa_bind)|roles\.\w+\.(?!(nodes|workers|gpus|env|args|kv_events)\b)\w+)\b/;

function lacks(what: string): never {
  throw new Unsupported(`srt-slurm 1.x has no ${what}.`);
}

function downgradeEngine(fields: Fields): string {
  const engine = expandEngine(fields);
  const knobs = ['type', ...(engineNamed(engine)?.srt?.legacy ?? lacks(`${engine} engine`)).knobs];
  for (const [knob, value] of Object.entries(blockOf(fields.peek('engine')))) {
    if (!knobs.includes(knob)) fields.set(`engine.${knob}`, value === false ? undefined : lacks(`engine.${knob}`));
  }
  fields.move('engine', 'backend');
  return engine;
}

/** 1.x has no services, only settings for the three that it starts itself. */
function downgradeServices(fields: Fields): void {
  for (const service of [fields.peek('services') ?? []].flat()) {
    const { name, type, placement, options, container, args, ...rest } = blockOf(service);
    const store = { ...(container && { container }), ...(args && { master_extra_args: args }), ...blockOf(options) };
    if (blockOf(placement).node === 'dedicated') fields.set('infra.etcd_nats_dedicated_node', true);
    if (type === 'nats') fields.set('infra.nats_max_payload_mb', blockOf(options).max_payload_mb);
    else if (type === 'mooncake-master') fields.set('backend.mooncake_kv_store', store);
    else if (type !== 'etcd') lacks(`services of its own, such as ${String(name)}`);
    for (const key of Object.keys(rest)) lacks(`services.${String(name)}.${key}`);
  }
}

/** Rewrites a schema-2 recipe in the layout of srt-slurm 1.x. Throws `Unsupported` for what that cannot say. */
export function legacyRecipe(recipe: JsonObject): JsonObject {
  const fields = new Fields({ file: '', recipe, markAt: () => undefined });
  const engine = downgradeEngine(fields);
  if (fields.peek('telemetry.enabled') && fields.peek('benchmark.type') !== 'sa-bench')
    lacks('power telemetry for a custom benchmark');
  const newer = leavesOf(recipe)
    .map(([path]) => newerField.exec(path.join('.'))?.[0])
    .find(Boolean);
  if (newer) lacks(newer);
  downgradeServices(fields);
  const frontend = String(fields.peek('frontend.type'));
  fields.set('frontend.type', frontendTypes.get(frontend)?.legacy ?? lacks(`${frontend} frontend`));
  const addedFlags = Object.values(frontends).find(({ srt }) => srt?.type === frontend)?.srt?.legacy?.addedFlags;

  for (const role of Object.keys(blockOf(recipe.roles))) {
    const args = `roles.${role}.args`;
    if (fields.peek(`${args}.enable-metrics`) === false) fields.set(`${args}.enable-metrics`, undefined);
    fields.set(args, { ...(role !== 'agg' && addedFlags), ...blockOf(fields.peek(args)) });
    if (fields.peek(`roles.${role}.nodes`) === 'colocate') fields.set(`roles.${role}.nodes`, 0);
  }
  for (const [field, legacy] of dedicatedSwitches)
    if (fields.takeIf(field, z.literal('dedicated'))) fields.set(legacy, true);
  for (const [field, legacy] of legacyFields(engine)) {
    const [value, raw] = [fields.peek(field), fields.peek(legacy)];
    if (value !== undefined && raw !== undefined && !isDeepStrictEqual(value, raw))
      throw new Unsupported(
        `${field} becomes ${legacy} in srt-slurm 1.x, and .srt() sets that too. Set only the first.`,
      );
    fields.move(field, legacy);
  }
  if (fields.effective('dynamo.source.git') !== dynamoRepository) lacks('dynamo.source.git');
  for (const field of ['schema', 'services', 'dynamo.source']) fields.set(field, undefined);
  // Moving a block puts it last, which gives the order that 1.x recipes are written in.
  for (const block of [`backend.${engine}_config`, 'frontend', dynamoKey, 'infra', 'benchmark'])
    fields.move(block, block);
  return fields.rest;
}
