import { withoutProfiles } from '../../dsl/allocation.js';
import { isObject, merge } from '../../dsl/data.js';
import { engines } from '../../dsl/engines/index.js';
import { objectOf, omit } from '../../dsl/flags/flag-set.js';
import type { Row } from '../../dsl/inferencex/row.js';
import { containerPaths } from '../../dsl/launch/paths.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Json, JsonObject } from '../../dsl/schema/values.js';
import { recipeOf } from '../recipe/recipe.js';
import { boundVariables } from './bind.js';

/** The variables of our client that InferenceX's reads too, and leaves to the recipe. */
const carried = /^(AIPERF_HTTP_|AIPERF_USE_DYNAMO_|AIPERF_EXTRA_INPUTS$|WEKA_LOADER_OVERRIDE$)/;
const acceptance =
  /^(SGLANG_SIMULATE_ACC_|TLLM_SPEC_DECODE_FORCE_NUM_ACC|spec-decode-acceptance-|synthetic_acceptance)/;
const ownMounts = [containerPaths.runtime, containerPaths.inferencex, containerPaths.inputs];

/** InferenceX's launcher looks simulated acceptance up itself, and its rules forbid one in a recipe. */
function withoutAcceptance<T extends JsonObject>(settings: T): T {
  const kept = Object.entries(settings)
    .filter(([name, value]) => !acceptance.test(name) && !(name === 'rejection_sample_method' && value === 'synthetic'))
    .map(([name, value]) => [name, isObject(value) ? withoutAcceptance(value as JsonObject) : value]);
  return Object.fromEntries(kept) as T;
}

/** The variables that the benchmark itself gives its client. */
export function ownClientEnv({ client, srt }: Allocation): JsonObject {
  return { ...client.env, ...objectOf(objectOf(srt.benchmark).env) };
}

function clientEnv(allocation: Allocation, row: Row, full: JsonObject): JsonObject {
  const { tokenizer } = allocation.model;
  const bound = boundVariables(row);
  const env = {
    ...omit(full, (name) => !carried.test(name)),
    ...(tokenizer && !/^\.?\//.test(tokenizer) && { TOKENIZER: tokenizer }),
    ...ownClientEnv(allocation),
  };
  return omit(env, (name) => bound.includes(name));
}

const isEmpty = (value: Json): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
const pruned = (object: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => !isEmpty(value)));

/** The recipe without our client, and without what InferenceX's launcher fills in from the row. */
export function fragmentOf(allocation: Allocation, row: Row): JsonObject {
  const { deployment, stages } = withoutProfiles(allocation);
  const respell = row.prefill ? undefined : engines[deployment.engine].singleNodeFlags;
  const roles = deployment.roles.map((role) => ({
    ...role,
    flags: withoutAcceptance(respell?.(role.flags) ?? role.flags),
    env: withoutAcceptance(role.env),
  }));
  const withoutClient: Allocation = {
    ...allocation,
    cluster: { ...allocation.cluster, srtLayout: 'schema2' },
    deployment: { ...deployment, roles, env: withoutAcceptance(deployment.env) },
    // Only a trace replay has client settings to carry over.
    stages: [
      stages.find(({ kind }) => kind === 'agentic') ?? {
        kind: 'custom',
        type: 'custom',
        conc: stages[0]!.conc,
        fields: {},
      },
    ],
  };
  // InferenceX's launcher has its own defaults for each site.
  const recipe = recipeOf(withoutClient, undefined, { asWritten: true });
  const { placement, container_image, colocate_with_frontend, env } = objectOf(recipe.benchmark);
  const identity = objectOf(recipe.identity);
  const mounts = [recipe.extra_mount ?? []].flat().map(String);
  const fragment = merge(recipe, {
    model: { path: undefined, container: undefined, precision: undefined },
    identity: {
      model: identity.model && { repo: undefined },
      container: identity.container && { image: undefined },
    },
    extra_mount: mounts.filter((mount) => !ownMounts.some((path) => `${mount.split(':')[1]}/`.startsWith(`${path}/`))),
    telemetry: row.power && { enabled: undefined, dcgm_exporter: undefined },
    benchmark: undefined,
  });
  const client = { placement, container_image, colocate_with_frontend, env: clientEnv(allocation, row, objectOf(env)) };
  return pruned({ ...fragment, benchmark: pruned(merge<JsonObject>({}, client)) });
}
