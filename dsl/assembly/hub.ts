/** What a job takes from the Hugging Face Hub. */
import { factsOf } from '../allocation.js';
import { engines } from '../engines/index.js';
import type { Group, Launch, TextEnv } from '../launch/launch.js';
import { containerPaths, hubVariables, isPath, localWeights } from '../launch/paths.js';
import { hostPath, partsOf, type Text, text } from '../launch/text.js';
import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';
import type { Mount } from '../schema/values.js';

/** The repositories that a role's workers load besides the model's own. */
export function otherHubModels(allocation: Allocation, role: Role): string[] {
  const { model, deployment } = allocation;
  // Any raw setting may name one too, such as a tokenizer or an adapter.
  const raw = JSON.stringify([role.flags, role.env, role.extraArgs, deployment.env, deployment.engineOptions]);
  const named = [factsOf(allocation, role).draftModel ?? [], raw.match(/(?<=["=])\w[\w.-]*\/[\w.-]+(?=\\?")/g) ?? []];
  return [...new Set(named.flat())].filter((id) => id !== model.id && !isPath(id));
}

function cacheIn(env: TextEnv): Text | undefined {
  return env.HF_HUB_CACHE ?? env.HUGGINGFACE_HUB_CACHE ?? (env.HF_HOME && text`${env.HF_HOME}/hub`);
}

function onHost(seen: Text, mounts: Launch['mounts']): Text | undefined {
  const path = partsOf(seen).join('');
  const [mount] = mounts
    .filter(({ container }) => `${path}/`.startsWith(`${container}/`))
    .sort((a, b) => b.container.length - a.container.length);
  return mount && text`${mount.host}${path.slice(mount.container.length)}`;
}

/** Where the host has the Hub cache of a container with these variables, if it is mounted. */
export function hubCacheOf(env: TextEnv, mounts: Launch['mounts']): Text | undefined {
  const seen = cacheIn(env);
  return seen && onHost(seen, mounts);
}

/** A container's own disk goes when it does, so a cluster that names no cache keeps Hub models with its images. */
export function defaultHubHome(allocation: Allocation): Mount | undefined {
  const { cluster, deployment } = allocation;
  const isFromHub = localWeights(allocation) === undefined && !engines[deployment.engine].fetchesWeights;
  const namesCache = cacheIn({ ...deployment.env, ...deployment.roles[0]?.env }) !== undefined;
  if (!isFromHub || namesCache || cluster.containers === 'none') return undefined;
  return { host: cluster.paths.images, container: containerPaths.hubCache };
}

/** Says where the weights are. A model from the Hub is downloaded once, and workers that need no other run offline. */
export function withWeights(allocation: Allocation, launch: Launch): Launch {
  const { cluster, model, deployment } = allocation;
  const folder = localWeights(allocation);
  if (folder !== undefined) return { ...launch, model: { path: hostPath(folder) } };
  if (engines[deployment.engine].fetchesWeights) return launch;

  const worker = launch.phases.flatMap((phase) => phase.processes).find(({ role }) => role)!;
  const { env } = launch.groups.find(({ name }) => name === worker.group)!;
  const contained = cluster.containers !== 'none';
  const ownHome = defaultHubHome(allocation);
  // The submitter's HF_HUB_CACHE would beat a benchmark's HF_HOME.
  const pinned = contained && !env.HF_HUB_CACHE ? cacheIn(env) : undefined;
  const home = ownHome ? hubVariables(ownHome.container) : pinned ? { HF_HUB_CACHE: pinned } : undefined;
  const mounts = ownHome ? [...launch.mounts, { ...ownHome, host: hostPath(ownHome.host) }] : launch.mounts;
  const cache = contained ? hubCacheOf({ ...home, ...env }, mounts) : undefined;
  if (contained && !cache) return launch;

  const withHome = (group: Group): Group => ({
    ...group,
    env: { ...home, ...(group.hubModels?.length === 0 && { HF_HUB_OFFLINE: '1' }), ...group.env },
  });
  return {
    ...launch,
    mounts,
    model: { hubId: model.id, group: worker.group, node: worker.nodes[0]!.node, cache },
    groups: launch.groups.map(withHome),
    client: { ...launch.client, env: { ...home, ...launch.client.env } },
  };
}
