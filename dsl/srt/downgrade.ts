/** Rewrites a schema-2 recipe in the layout of srt-slurm 1.x. */
import { mapValues } from '../data.js';
import { defined, objectOf, omit } from '../engines/flag-set.js';
import { Unsupported } from '../problem.js';
import type { Json, JsonObject } from '../schema/values.js';
import { unlessEmpty } from './values.js';

type Draft = Record<string, Json | undefined>;
type Fields = Readonly<Draft>;

const lacking = (what: string): Unsupported => new Unsupported(`srt-slurm 1.x has no ${what}.`);

/** Refuses what is left of a block once its known fields are taken out. */
function refuseRest(rest: Fields, block: string): void {
  const [field] = Object.keys(defined(rest));
  if (field) throw lacking(`${block}${field}`);
}

/** The engine-wide knobs that 1.x has, by their names there. */
const knobs: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  sglang: {},
  vllm: {
    connector: 'connector',
    set_visible_devices: 'set_cuda_visible_devices',
    dp_launch_mode: 'dp_launch_mode',
    allow_prefill_decode_colocation: 'allow_prefill_decode_colocation',
    allow_prefill_decode_colocation_across_nodes: 'allow_prefill_decode_colocation_across_nodes',
  },
  trtllm: {
    publish_events_and_metrics: 'publish_events_and_metrics',
    sequential_node_start: 'sequential_node_start',
    numa_memory_bind: 'numa_memory_bind',
  },
};
const frontendTypes: Readonly<Record<string, string>> = {
  dynamo: 'dynamo',
  'sglang-router': 'sglang',
  vllm: 'vllm',
  trtllm_serve: 'trtllm_serve',
};

function engineFields(engine: Json | undefined): Fields & { type: string } {
  const { type: name, ...options } = typeof engine === 'string' ? { type: engine } : objectOf(engine);
  const type = String(name);
  const names = knobs[type];
  if (!names) throw lacking(`${type} engine`);
  const renamed = Object.entries(options).flatMap(([option, value]) => {
    if (names[option] === undefined && value !== false) throw lacking(`engine.${option}`);
    return names[option] === undefined ? [] : [[names[option], value]];
  });
  return { type, ...Object.fromEntries(renamed) };
}

function roleFields(roles: Readonly<Record<string, JsonObject>>, engine: string, router: boolean): [Fields, Fields] {
  const resources: Draft = {};
  const environments: Draft = {};
  const configs: Draft = {};
  const events: Draft = {};
  for (const [name, { nodes, workers, gpus, env, args, kv_events, ...rest }] of Object.entries(roles)) {
    refuseRest(rest, `roles.${name}.`);
    const mode = name === 'agg' ? 'aggregated' : name;
    const flags = omit(objectOf(args), (flag) => flag === 'enable-metrics' && objectOf(args)[flag] === false);
    resources[`${name}_nodes`] = nodes === 'colocate' ? 0 : nodes;
    resources[`${name}_workers`] = workers;
    resources[`gpus_per_${name}`] = gpus;
    environments[`${mode}_environment`] = env;
    // 2.x adds this flag itself. Without it, SGLang's warm-up can wait for ever on a placeholder peer.
    configs[mode] = router && name !== 'agg' ? { 'skip-server-warmup': true, ...flags } : flags;
    events[mode] = kv_events;
  }
  const kvEvents = unlessEmpty(defined(events));
  return [resources, { kv_events_config: kvEvents, ...environments, [`${engine}_config`]: defined(configs) }];
}

/** 1.x has no services, only settings for the three that it starts itself. */
function serviceFields(services: Json | undefined): { infra?: Fields; mooncake?: Fields } {
  const infra: Draft = {};
  let mooncake: Fields | undefined;
  for (const service of [services ?? []].flat()) {
    const { name, type, placement, options, container, args, ...rest } = objectOf(service);
    if (objectOf(placement).node === 'dedicated') infra.etcd_nats_dedicated_node = true;
    if (type === 'nats') infra.nats_max_payload_mb = objectOf(options).max_payload_mb;
    else if (type === 'mooncake-master') mooncake = { container, master_extra_args: args, ...objectOf(options) };
    else if (type !== 'etcd') throw lacking(`services of its own, such as ${String(name)}`);
    refuseRest(rest, `services.${String(name)}.`);
  }
  return { infra: unlessEmpty(infra), mooncake };
}

/** `placement.node` was two fields: a location, and a switch for a dedicated node. */
function withPlacement({ placement, ...block }: JsonObject, location: string, dedicated: string): Fields {
  const { node } = objectOf(placement);
  return { ...block, ...(node === 'dedicated' ? { [dedicated]: true } : { [location]: node }) };
}

function frontendFields({ container_image, numa_bind, ...frontend }: JsonObject): Fields {
  refuseRest({ container_image, numa_bind }, 'frontend.');
  const type = frontendTypes[String(frontend.type)];
  if (!type) throw lacking(`${String(frontend.type)} frontend`);
  return withPlacement({ ...frontend, type }, 'orchestrator_placement', 'dedicated_node');
}

function dynamoFields({ source, ...dynamo }: JsonObject): Fields | undefined {
  const { pypi, wheel, rev, patches } = objectOf(source);
  return unlessEmpty({ ...dynamo, version: pypi, wheel, hash: rev, cargo_patches: patches });
}

export function legacyRecipe(recipe: JsonObject): JsonObject {
  const { schema, engine, roles, frontend, dynamo, services, benchmark, host_setup, post_eval, ...shared } = recipe;
  refuseRest({ host_setup, post_eval }, '');
  if (objectOf(recipe.telemetry).enabled && objectOf(benchmark).type !== 'sa-bench')
    throw lacking('power telemetry for a custom benchmark');
  const backend = engineFields(engine);
  const router = objectOf(frontend).type === 'sglang-router';
  const [resources, settings] = roleFields(mapValues(objectOf(roles), objectOf), backend.type, router);
  const { infra, mooncake } = serviceFields(services);
  const legacy = {
    ...shared,
    resources: { ...objectOf(recipe.resources), ...resources },
    backend: { ...backend, mooncake_kv_store: mooncake, ...settings },
    frontend: frontendFields(objectOf(frontend)),
    dynamo: dynamoFields(objectOf(dynamo)),
    infra,
    benchmark: withPlacement(objectOf(benchmark), 'client_placement', 'client_dedicated_node'),
  };
  return JSON.parse(JSON.stringify(legacy)) as JsonObject;
}
