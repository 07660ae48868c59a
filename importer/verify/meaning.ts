// What srtctl would do with a recipe, as a flat table. Two recipes with one table run alike, however they are spelt.
// This shares nothing with the translation, which it is there to check.
import { canonicalJson, mapValues } from '../../dsl/data.js';
import { engines } from '../../dsl/engines/index.js';
import { dynamoKey } from '../../dsl/frontends/dynamo/recipe.js';
import type { EngineName } from '../../dsl/schema/deployment.js';
import type { Json, JsonObject } from '../../dsl/schema/values.js';
import type { Fields } from '../../dsl/srt/fields.js';
import { wrapsWorkers } from '../../dsl/srt/frontend-types.js';
import { blockOf, isEmpty, leavesOf, parseObject, pythonText } from '../../dsl/srt/json.js';
import { srtctlDefaults } from '../../dsl/srt/keys.js';
import { listedConcurrencies } from '../../dsl/srt/sa-bench.js';

export type Meaning = ReadonlyMap<string, string>;

const texts = (value: Json | undefined): JsonObject => mapValues(blockOf(value), pythonText);

/** The words after each flag. JSON text is compared as data. */
function commandLine(args: Json | undefined, canonical = (flag: string): string => flag): JsonObject {
  const passed = Object.entries(blockOf(args)).filter(([, value]) => value !== false && value !== null);
  const words = passed
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([flag, value]) => {
      const json = parseObject(value);
      const list: readonly Json[] = value === true ? [] : [json ? canonicalJson(json) : value].flat();
      return [canonical(flag), JSON.stringify(list.map(pythonText))];
    });
  return Object.fromEntries(words) as JsonObject;
}

/** Here null and {} mean something, so they are kept as text. */
const configFile = (args: Json | undefined): JsonObject =>
  Object.fromEntries(leavesOf(blockOf(args)).map(([path, value]) => [path.join('.'), canonicalJson(value)]));

/** A worker's variable after Python's `format`. Braces that it would act on are marked, so that they differ from text. */
function formatted(value: Json): string {
  return pythonText(value).replace(/\{\{|\}\}|\{(?!node\}|node_id\})[A-Za-z_]\w*\}|[{}]/g, (found) =>
    found.length === 2 ? found.charAt(0) : found.length === 1 ? `<${found}>` : found,
  );
}

function rolesMeaning(recipe: JsonObject, engine: EngineName, gpusPerNode: number): JsonObject {
  const roles = mapValues(blockOf(recipe.roles), blockOf);
  const { flagStyle, canonicalFlag } = engines[engine];
  const gpusOf = ({ gpus, nodes, workers }: JsonObject = {}): Json =>
    gpus ?? (typeof nodes === 'number' ? Math.floor((nodes * gpusPerNode) / Number(workers)) : null);
  return mapValues(roles, (role) => ({
    ...role,
    gpus: gpusOf(role) ?? gpusOf(roles.prefill),
    container: role.container ?? blockOf(recipe.model).container ?? null,
    kv_events: role.kv_events || null,
    env: flagStyle === 'file' ? texts(role.env) : mapValues(blockOf(role.env), formatted),
    args: flagStyle === 'file' ? configFile(role.args) : commandLine(role.args, canonicalFlag),
  }));
}

function frontendMeaning(frontend: JsonObject): JsonObject {
  const isUsed = (key: string): boolean =>
    key === 'nginx_session_affinity_header'
      ? frontend.enable_multiple_frontends !== false && frontend.nginx_session_affinity === true
      : frontend.enable_multiple_frontends !== false || !/^(nginx_(container|session)|num_additional)/.test(key);
  const used = Object.fromEntries(Object.entries(frontend).filter(([key]) => isUsed(key)));
  return { ...used, args: commandLine(frontend.args), env: texts(frontend.env) };
}

/** Dynamo implies etcd. It shares a node with NATS, which a dedicated one implies. */
function servicesMeaning(services: Json | undefined): JsonObject {
  const named = new Map<string, Json>();
  for (const { name, ...service } of Array.isArray(services) ? services.map(blockOf) : []) {
    const { type, placement, ...rest } = service;
    const isInfra = name === 'etcd' || name === 'nats';
    named.set(String(name), isInfra ? rest : { type: 'generic', ...service });
    if (isInfra && blockOf(placement).node === 'dedicated') named.set('runs nats', true).set('infra', 'dedicated');
    if (name === 'nats') named.set('runs nats', true);
  }
  const order = [...named].flatMap(([name, service]) => (blockOf(service).type ? [name] : []));
  return Object.fromEntries(named.set('in order', order.length > 1 ? order : null));
}

function mountsMeaning({ extra_mount: listed, container_mounts: mapped }: JsonObject): JsonObject {
  const pairs = (Array.isArray(listed) ? listed : []).map((mount) => String(mount).split(/:(.*)/s));
  return { ...(Object.fromEntries(pairs) as JsonObject), ...blockOf(mapped) };
}

/** Whatever has srtctl's default is left out, as is the name. */
export function meaningOf(fields: Fields, gpusPerNode: number): Meaning {
  const recipe = fields.rest;
  const { name, extra_mount, container_mounts, ...rest } = recipe;
  const { frontend = {}, benchmark = {}, resources = {} } = mapValues(recipe, blockOf);
  const { type = null, ...knobs } = blockOf(recipe.engine);
  const { container, ...model } = blockOf(recipe.model);
  const { max_attempts, interval_seconds, ...health } = blockOf(recipe.health_check);
  const concurrencies = [...new Set(listedConcurrencies(benchmark.concurrencies))].join(' ') || null;
  const polling = (key: string): number => Number(fields.effective(`health_check.${key}`));
  const normal: JsonObject = {
    ...rest,
    model,
    resources: { ...resources, gpu_type: pythonText(resources.gpu_type ?? '').toLowerCase() || null },
    engine: { type, ...mapValues(knobs, canonicalJson) },
    roles: rolesMeaning(recipe, type as EngineName, Number(resources.gpus_per_node ?? gpusPerNode)),
    frontend: frontendMeaning(frontend),
    [dynamoKey]: wrapsWorkers(fields.effective('frontend.type')) ? (recipe[dynamoKey] ?? null) : null,
    services: servicesMeaning(recipe.services),
    health_check: { ...health, seconds: Math.ceil((polling('max_attempts') * polling('interval_seconds')) / 5) * 5 },
    benchmark: { ...benchmark, concurrencies, env: texts(benchmark.env) },
    mounts: mountsMeaning(recipe),
    ...Object.fromEntries(['environment', 'sbatch_directives', 'srun_options'].map((key) => [key, texts(recipe[key])])),
  };
  const stated = leavesOf(normal)
    .map(([path, value]) => [path.join('.'), value] as const)
    .filter(([field, value]) => value !== null && !isEmpty(value) && value !== srtctlDefaults[field]);
  return new Map(
    stated.map(([field, value]) => [field, typeof value === 'object' ? canonicalJson(value) : String(value)]),
  );
}
