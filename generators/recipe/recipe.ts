import { subjectOf } from '../../dsl/allocation.js';
import { profilerFlags } from '../../dsl/assembly/workers.js';
import { isObject, mapValues, merge, unlessEmpty } from '../../dsl/data.js';
import type { Subject } from '../../dsl/engines/engine.js';
import { engines } from '../../dsl/engines/index.js';
import { objectOf } from '../../dsl/flags/flag-set.js';
import { dynamoBlock, dynamoKey } from '../../dsl/frontends/dynamo/recipe.js';
import { frontends } from '../../dsl/frontends/index.js';
import { containerPaths, localWeights, mountsOf, seenPath } from '../../dsl/launch/paths.js';
import { hostPath, wordOf } from '../../dsl/launch/text.js';
import { nodeCounts } from '../../dsl/placement/place.js';
import { Unsupported } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Role } from '../../dsl/schema/deployment.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { legacyRecipe } from '../../dsl/srt/downgrade.js';
import { refuseWhatSrtctlLacks } from '../../dsl/srt/limits.js';
import { forSiteSrtctl } from '../../dsl/srt/site-srtctl.js';
import { commandLineFlags, formatProof, literal } from '../../dsl/srt/values.js';
import { benchmarkBlock, withIdentity } from './benchmark.js';
import { frontendBlock, servicesBlock } from './frontend.js';
import { withEnrootImages, withSiteDefaults } from './site-defaults.js';

const healthInterval = 5;

function roleBlock({ deployment }: Allocation, role: Role, nodes: number | undefined): object {
  const isYamlConfigured = engines[deployment.engine].flagStyle === 'file';
  return {
    nodes: nodes === 0 ? 'colocate' : nodes,
    workers: role.workers,
    gpus: role.gpus,
    container: role.image === deployment.roles[0]?.image ? undefined : role.image,
    kv_events: role.kvEvents,
    env: unlessEmpty(isYamlConfigured ? role.env : formatProof(role.env)),
    args: unlessEmpty(isYamlConfigured ? role.flags : commandLineFlags(role.flags)),
    extra_args: unlessEmpty(role.extraArgs),
  };
}

function mountList(allocation: Allocation, out: string): string[] {
  const runtime = { host: hostPath(`./${out}/runtime`), container: containerPaths.runtime, readOnly: false };
  // srtctl mounts the model itself.
  const mounts = [runtime, ...mountsOf(allocation)].filter(({ container }) => container !== containerPaths.model);
  return mounts.map(
    ({ host, container, readOnly }) => `${literal(host, allocation.cluster)}:${container}${readOnly ? ':ro' : ''}`,
  );
}

/** srtctl looks for the script under `/configs`, so one of the project's own is named from there. */
function setupScriptOf(allocation: Allocation): string | undefined {
  const script = allocation.deployment.setupScript;
  const seen = script && literal(seenPath(allocation, script), allocation.cluster);
  return seen?.startsWith('/') ? `..${seen}` : seen;
}

/** The recipe in the current layout, whether or not srtctl would run it as written. */
export function schema2Recipe(allocation: Allocation, out: string): JsonObject {
  const { name, cluster, model, deployment, slurm, power } = allocation;
  const { engine, engineOptions, roles } = deployment;
  const { roleNodes } = nodeCounts(allocation);
  const weights = localWeights(allocation);
  const recipe = {
    schema: 2,
    name,
    model: {
      path: weights === undefined ? (model.alias ?? `hf:${model.id}`) : literal(hostPath(weights), cluster),
      container: roles[0]?.image,
      precision: model.precision,
    },
    slurm: {
      account: slurm.account ?? cluster.slurm.account,
      partition: slurm.partition ?? cluster.slurm.partition,
      time_limit: slurm.timeLimit,
    },
    sbatch_directives: unlessEmpty({ ...cluster.slurm.directives, ...slurm.directives }),
    srun_options: unlessEmpty({ ...cluster.slurm.srunOptions, ...slurm.srunOptions }),
    resources: {
      gpu_type: cluster.gpu?.type,
      gpus_per_node: cluster.gpu?.perNode,
      spread_workers: deployment.spread || undefined,
    },
    extra_mount: mountList(allocation, out),
    setup_script: setupScriptOf(allocation),
    environment: unlessEmpty(deployment.env),
    engine: unlessEmpty(engineOptions) ? { type: engine, ...engineOptions } : engine,
    roles: Object.fromEntries(roles.map((role) => [role.name, roleBlock(allocation, role, roleNodes[role.name])])),
    frontend: frontendBlock(deployment),
    [dynamoKey]: dynamoBlock(deployment.frontend),
    services: servicesBlock(deployment),
    health_check: { max_attempts: Math.ceil(slurm.readySeconds / healthInterval), interval_seconds: healthInterval },
    telemetry: power && { enabled: true, required: power.required, collect_interval_ms: power.intervalMs },
    // By default 2.x also starts a metrics scraper and two exporters on every node, which nobody asked for.
    observability:
      cluster.srtLayout === 'legacy' || allocation.srt.observability ? undefined : { tachometer: { enabled: false } },
    benchmark: benchmarkBlock(allocation),
  };
  // A raw engine block merges over the short form too.
  const base = isObject(allocation.srt.engine) ? { ...recipe, engine: { type: engine, ...engineOptions } } : recipe;
  return merge(JSON.parse(JSON.stringify(base)) as JsonObject, allocation.srt);
}

/** The recipe fields for what the launch sets up and srtctl would not. Throws `Unsupported` if no field can say it. */
function recipeAdditions(allocation: Subject): JsonObject {
  const { cluster, deployment, srt } = allocation;
  // There is no launch for a frontend that only srtctl knows.
  if (objectOf(srt.frontend).type) return {};
  const roles = Object.fromEntries(
    deployment.roles.map((role) => {
      const { env, flags } = engines[deployment.engine].recipeSettings?.(role, allocation) ?? {};
      const profiler = mapValues(profilerFlags(role, deployment), (value) => literal(wordOf(value!), cluster));
      return [role.name, { env: unlessEmpty(env), args: unlessEmpty({ ...flags, ...profiler }) }];
    }),
  );
  const frontend = { args: unlessEmpty(frontends[deployment.frontend.kind].srt?.recipeFlags?.(deployment)) };
  return JSON.parse(JSON.stringify({ roles, frontend })) as JsonObject;
}

/** The allocation as an srt-slurm recipe, in its cluster's layout. `out` is the name of the generated folder. */
export function recipeOf(allocation: Allocation, out = 'generated', { asWritten = false } = {}): JsonObject {
  if (allocation.hold) throw new Unsupported('Only an sbatch script can hold its servers.');
  const subject = subjectOf(allocation);
  refuseWhatSrtctlLacks(subject);
  const onSite = asWritten ? forSiteSrtctl(allocation) : withSiteDefaults(forSiteSrtctl(allocation));
  // Raw fields still have the last word.
  const srt = merge(recipeAdditions({ ...subject, ...onSite }), onSite.srt);
  const written = withIdentity(schema2Recipe({ ...onSite, srt }, out), allocation);
  const recipe = asWritten ? written : withEnrootImages(written, allocation.cluster);
  return allocation.cluster.srtLayout === 'legacy' ? legacyRecipe(recipe) : recipe;
}
