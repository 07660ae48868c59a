import { z } from 'zod';
import { engineNamed, srtctlDefaultEngine } from '../engines/index.js';
import { roleName } from '../schema/deployment.js';
import type { JsonObject } from '../schema/values.js';
import { Fields, mapping } from './fields.js';
import { frontendTypes, wrapsWorkers } from './frontend-types.js';
import { isEmpty, isObject, leavesOf } from './json.js';
import { srtctlDefaults } from './keys.js';
import { dedicatedSwitches, legacyFields } from './legacy-names.js';
import type { Variant } from './variants.js';
import { plainScalar } from './yaml/scalar.js';

/** Fields that hold a number or a switch, beside those whose default shows it. */
const typedFields = [
  /^(resources\.(?!gpu_type)|health_check\.|infra\.)\w+$/,
  /^(roles\.\w+\.(nodes|workers|gpus)|benchmark\.(isl|osl|num_\w+))$/,
  /^(frontend\.dedicated_node|benchmark\.client_dedicated_node|telemetry\.default_frequency)$/,
];

/** srtctl takes "8" for a number and "true" for a switch, and a sweep fills in nothing but text. */
function unquoteTypedFields(fields: Fields): void {
  for (const [path, value] of leavesOf(fields.rest)) {
    const field = path.join('.');
    const isTyped = /number|boolean/.test(typeof srtctlDefaults[field]) || typedFields.some((one) => one.test(field));
    if (typeof value !== 'string' || !isTyped) continue;
    fields.set(field, /^\d+$/.test(value) ? Number(value) : (plainScalar(value) ?? value));
  }
}

/** Spells `engine: NAME`, or no engine, as a block with a type. Returns the type. */
export function expandEngine(fields: Fields): string {
  if (!isObject(fields.peek('engine'))) fields.move('engine', 'engine.type');
  fields.set('engine.type', fields.peek('engine.type') ?? srtctlDefaultEngine);
  return String(fields.peek('engine.type'));
}

function upgradeRoles(fields: Fields, store: JsonObject | undefined): void {
  // srtctl goes by the nodes. Where a recipe has no resources, only its flags can tell.
  const sign = fields.markAt('resources') ? 'nodes' : 'args';
  const isDisagg = ['prefill', 'decode'].some((role) => (fields.peek(`roles.${role}.${sign}`) ?? null) !== null);
  const storeEnv = fields.check('backend.mooncake_kv_store.env', mapping.nullish(), store?.env);
  const allPublish = fields.take('backend.kv_events_config', z.unknown()) === true;
  for (const role of roleName.options) {
    // The 1.x layout ignores the settings of a role that has no workers.
    if (!fields.peek(`roles.${role}.workers`) && (role === 'agg') === isDisagg) {
      fields.set(`roles.${role}`, undefined);
      continue;
    }
    if (storeEnv) fields.set(`roles.${role}.env`, { ...fields.take(`roles.${role}.env`, mapping), ...storeEnv });
    if (allPublish && role !== 'agg') fields.set(`roles.${role}.kv_events`, true);
  }
  if (!isDisagg && !fields.peek('roles.agg.nodes')) fields.set('roles.agg.nodes', 1);
  if (isDisagg && !fields.peek('roles.decode.nodes')) fields.set('roles.decode.nodes', 'colocate');
}

function upgradeServices(fields: Fields, engine: string, store: JsonObject | undefined): void {
  const services: JsonObject[] = [];
  const isDedicated = fields.take('infra.etcd_nats_dedicated_node', z.boolean());
  const payload = fields.take('infra.nats_max_payload_mb', z.number());
  const placement = { node: isDedicated ? 'dedicated' : 'infra' };
  if (wrapsWorkers(fields.effective('frontend.type'))) {
    if (isDedicated) services.push({ name: 'etcd', type: 'etcd', placement });
    // 1.x always starts NATS and never passes --publish-metrics, and Dynamo's older releases depend on both.
    services.push({ name: 'nats', type: 'nats', placement, options: payload ? { max_payload_mb: payload } : {} });
    for (const [knob, value] of Object.entries(engineNamed(engine)?.srt?.legacy?.fixed ?? {}))
      fields.set(`backend.${knob}`, value);
  } else if (isDedicated) {
    const complaint = 'is left out: only Dynamo runs etcd and NATS, so the node that it reserves would sit idle.';
    fields.warn('field-dropped', 'infra.etcd_nats_dedicated_node', complaint);
  }
  if (store) {
    const { container = null, master_extra_args: args = null, env, ...options } = store;
    services.push({ name: 'mooncake-master', type: 'mooncake-master', container, args, options });
  }
  if (services.length > 0) fields.set('services', services);
}

function upgradeLegacy(fields: Fields): void {
  if (fields.peek('roles') !== undefined) {
    fields.refuse('roles', 'belongs to schema 2. Add schema: 2, and move what backend holds to roles and engine.');
  }
  const engine = String(fields.peek('backend.type') ?? srtctlDefaultEngine);
  const store = fields.take('backend.mooncake_kv_store', mapping);
  for (const [field, legacy] of legacyFields(engine)) fields.move(legacy, field);
  for (const [field, legacy] of dedicatedSwitches) if (fields.take(legacy, z.boolean())) fields.set(field, 'dedicated');
  upgradeRoles(fields, store);
  upgradeServices(fields, engine, store);
  for (const block of ['infra', `backend.${engine}_config`])
    if (isEmpty(fields.peek(block) ?? {})) fields.set(block, undefined);
  fields.move('backend', 'engine');

  if (!fields.peek('resources.gpus_per_node')) fields.set('resources.gpus_per_node', 4);
  if (['source.rev', 'source.wheel', 'top_of_tree'].some((key) => fields.peek(`dynamo.${key}`)))
    fields.set('dynamo.source.pypi', undefined);
  // 1.x starts its metrics scraper only when asked.
  if (!fields.peek('observability')) fields.set('observability.tachometer.enabled', false);
  // Schema 2 has one telemetry provider, and always gives a custom client the workers' metrics URLs.
  fields.set('telemetry.provider', undefined);
  fields.set('benchmark.aiperf_server_metrics', undefined);
  const hertz = fields.take('telemetry.default_frequency', z.number().positive());
  if (hertz) fields.set('telemetry.collect_interval_ms', Math.round(1000 / hertz));
}

/** A recipe of either layout, in schema 2 and with its engine as a block. */
export function upgraded(variant: Variant): Fields {
  const fields = new Fields(variant);
  unquoteTypedFields(fields);
  const schema = fields.take('schema', z.literal([1, 2], 'must be 2, or left out for the 1.x layout'));
  if (schema !== 2 || fields.peek('backend') !== undefined) upgradeLegacy(fields);
  const [frontend] = [...frontendTypes].find(([, { legacy }]) => legacy === fields.effective('frontend.type')) ?? [];
  if (schema !== 2 && frontend) fields.set('frontend.type', frontend);
  expandEngine(fields);
  return fields;
}
