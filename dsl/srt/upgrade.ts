import { z } from 'zod';
import type { JsonObject } from '../schema/values.js';
import { isEmpty, isObject } from './json.js';
import { type Fields, mapping } from './fields.js';
import { unquoteTypedFields } from './quoted.js';

const modes = { prefill: 'prefill', decode: 'decode', agg: 'aggregated' };

const renamed = {
  'engine.set_cuda_visible_devices': 'engine.set_visible_devices',
  'frontend.orchestrator_placement': 'frontend.placement.node',
  'benchmark.client_placement': 'benchmark.placement.node',
  'dynamo.hash': 'dynamo.source.rev',
  'dynamo.cargo_patches': 'dynamo.source.patches',
  'dynamo.wheel': 'dynamo.source.wheel',
  'dynamo.version': 'dynamo.source.pypi',
};

function upgradeRoles(fields: Fields): void {
  const engine = fields.peek('backend.type') ?? 'sglang';
  const isDisagg = ['prefill', 'decode'].some((role) => (fields.peek(`resources.${role}_nodes`) ?? null) !== null);
  const storeEnv = fields.take('backend.mooncake_kv_store.env', mapping);
  const allPublish = fields.peek('backend.kv_events_config') === true;
  for (const [role, mode] of Object.entries(modes)) {
    const moves = {
      nodes: `resources.${role}_nodes`,
      workers: `resources.${role}_workers`,
      gpus: `resources.gpus_per_${role}`,
      critical: `resources.${role}_critical`,
      env: `backend.${mode}_environment`,
      args: `backend.${engine}_config.${mode}`,
      extra_args: `backend.${mode}_extra_args`,
      kv_events: `backend.kv_events_config.${mode}`,
    };
    for (const [key, from] of Object.entries(moves)) fields.move(from, `roles.${role}.${key}`);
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
  fields.set('backend.kv_events_config', undefined);
  if (isEmpty(fields.peek(`backend.${engine}_config`) ?? {})) fields.set(`backend.${engine}_config`, undefined);
}

function upgradeServices(fields: Fields): void {
  const services: JsonObject[] = [];
  const isDedicated = fields.take('infra.etcd_nats_dedicated_node', z.boolean());
  const payload = fields.take('infra.nats_max_payload_mb', z.number());
  const placement = { node: isDedicated ? 'dedicated' : 'infra' };
  if ((fields.peek('frontend.type') ?? 'dynamo') === 'dynamo') {
    if (isDedicated) services.push({ name: 'etcd', type: 'etcd', placement });
    // 1.x always starts NATS and never passes --publish-metrics, and Dynamo's older releases depend on both.
    services.push({ name: 'nats', type: 'nats', placement, options: payload ? { max_payload_mb: payload } : {} });
    if (fields.peek('backend.type') === 'trtllm') fields.set('backend.publish_metrics', false);
  } else if (isDedicated) {
    const complaint = 'is left out: only Dynamo runs etcd and NATS, so the node that it reserves would sit idle.';
    fields.warn('field-dropped', 'infra.etcd_nats_dedicated_node', complaint);
  }
  const store = fields.take('backend.mooncake_kv_store', mapping);
  if (store) {
    const { container = null, master_extra_args: args = null, ...options } = store;
    services.push({ name: 'mooncake-master', type: 'mooncake-master', container, args, options });
  }
  if (services.length > 0) fields.set('services', services);
  if (isEmpty(fields.peek('infra') ?? {})) fields.set('infra', undefined);
}

/** Rewrites a recipe in srt-slurm's 1.x layout as schema 2. One that is already in schema 2 keeps its layout. */
export function upgradeLegacy(fields: Fields): void {
  unquoteTypedFields(fields);
  const schema = fields.take('schema', z.literal([1, 2], 'must be 2, or left out for the 1.x layout'));
  if (schema === 2 && fields.peek('backend') === undefined) return;
  if (fields.peek('roles') !== undefined) {
    fields.refuse('roles', 'belongs to schema 2. Add schema: 2, and move what backend holds to roles and engine.');
  }
  // An empty store block still starts the Mooncake master, so it must outlive the removal of its env.
  if (isObject(fields.peek('backend.mooncake_kv_store')) && !fields.peek('backend.mooncake_kv_store.container')) {
    fields.set('backend.mooncake_kv_store.container', null);
  }
  if (!fields.peek('resources.gpus_per_node')) fields.set('resources.gpus_per_node', 4);
  upgradeRoles(fields);
  upgradeServices(fields);
  fields.move('backend', 'engine');

  if (fields.peek('dynamo.hash') || fields.peek('dynamo.wheel') || fields.peek('dynamo.top_of_tree')) {
    fields.set('dynamo.version', undefined);
  }
  for (const [from, to] of Object.entries(renamed)) fields.move(from, to);
  if (schema !== 2 && fields.peek('frontend.type') === 'sglang') fields.set('frontend.type', 'sglang-router');
  if (fields.take('frontend.dedicated_node', z.boolean())) fields.set('frontend.placement.node', 'dedicated');
  if (fields.take('benchmark.client_dedicated_node', z.boolean())) fields.set('benchmark.placement.node', 'dedicated');

  // 1.x starts its metrics scraper only when asked.
  if (!fields.peek('observability')) fields.set('observability.tachometer.enabled', false);
  // Schema 2 has one telemetry provider, and always gives a custom client the workers' metrics URLs.
  fields.set('telemetry.provider', undefined);
  fields.set('benchmark.aiperf_server_metrics', undefined);
  const hertz = fields.take('telemetry.default_frequency', z.number().positive());
  if (hertz) fields.set('telemetry.collect_interval_ms', Math.round(1000 / hertz));
}
