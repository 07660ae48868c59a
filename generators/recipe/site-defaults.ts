import { defaultHubHome } from '../../dsl/assembly/hub.js';
import { isObject, mapValues } from '../../dsl/data.js';
import { objectOf } from '../../dsl/flags/flag-set.js';
import { engines } from '../../dsl/engines/index.js';
import { hubVariables } from '../../dsl/launch/paths.js';
import { nodeCounts } from '../../dsl/placement/place.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Cluster } from '../../dsl/schema/cluster.js';
import type { Json, JsonObject } from '../../dsl/schema/values.js';
import { directivesFor } from '../../dsl/slurm-request.js';
import { enrootReference, imageField } from '../../dsl/srt/values.js';

function withSlurmRequest(allocation: Allocation): Allocation {
  const { cluster, deployment, slurm, srt } = allocation;
  const gpusPerNode = cluster.gpu?.perNode ?? 0;
  const tasksPerNode = engines[deployment.engine].mpi ? Math.max(gpusPerNode, 1) : 1;
  const component = { nodes: nodeCounts(allocation).nodes, gpusPerNode, tasksPerNode };
  const raw = { ...objectOf(cluster.srt.default_sbatch_directives), ...objectOf(srt.sbatch_directives) };
  const directives = directivesFor(allocation, component, mapValues(raw, String));
  const isReadOnly = [cluster.slurm.srunOptions, slurm.srunOptions, objectOf(srt.srun_options)].some(
    (options) => 'container-readonly' in options,
  );
  const srunOptions = { ...cluster.slurm.srunOptions, ...(!isReadOnly && { 'container-writable': '' }) };
  return { ...allocation, cluster: { ...cluster, slurm: { ...cluster.slurm, directives, srunOptions } } };
}

/** srtctl downloads a model once only if the roles name a Hugging Face home. It takes an alias for a folder. */
function withHubHome(allocation: Allocation): Allocation {
  const { model, deployment, client } = allocation;
  const home = defaultHubHome(allocation);
  if (!home || model.alias !== undefined) return allocation;
  const variables = hubVariables(home.container);
  const roles = deployment.roles.map((role) => ({ ...role, env: { ...variables, ...role.env } }));
  return {
    ...allocation,
    deployment: { ...deployment, roles, mounts: [home, ...deployment.mounts] },
    client: { ...client, env: { ...variables, ...client.env } },
  };
}

/** Spells out what the script does unbidden, and srtctl would not. */
export function withSiteDefaults(allocation: Allocation): Allocation {
  return withHubHome(withSlurmRequest(allocation));
}

/** Respells every image of a recipe but those that the site has an alias for. */
export function withEnrootImages(recipe: JsonObject, { imageAliases }: Cluster): JsonObject {
  const respell = (value: Json, key = ''): Json => {
    if (Array.isArray(value)) return value.map((each) => respell(each));
    if (isObject(value)) return /^(args|env|environment)$/.test(key) ? value : mapValues(value as JsonObject, respell);
    const isImage = typeof value === 'string' && imageField.test(key) && !Object.hasOwn(imageAliases, value);
    return isImage ? enrootReference(value) : value;
  };
  return mapValues(recipe, respell);
}
