import type { Group, Launch, TextEnv } from '../../dsl/launch/launch.js';
import { containerPaths, hubVariables } from '../../dsl/launch/paths.js';
import { hostPath, partsOf, type Text, text } from '../../dsl/launch/text.js';
import type { Allocation } from '../../dsl/schema/allocation.js';

export interface Download {
  readonly hubId: string;
  /** The worker whose container does it. */
  readonly group: string;
  readonly node: number;
  /** The Hub cache as the host sees it. Without containers, the job reads it from the worker's variables. */
  readonly cache?: Text;
}

const literal = (value: Text): string =>
  partsOf(value)
    .filter((part) => typeof part === 'string')
    .join('');

function cacheIn(env: TextEnv): string | undefined {
  const cache = env.HF_HUB_CACHE ?? env.HUGGINGFACE_HUB_CACHE ?? (env.HF_HOME && text`${env.HF_HOME}/hub`);
  return cache === undefined ? undefined : literal(cache);
}

function onHost(path: string, { mounts }: Launch): Text | undefined {
  const [mount] = mounts
    .filter(({ container }) => `${path}/`.startsWith(`${container}/`))
    .sort((a, b) => b.container.length - a.container.length);
  return mount && text`${mount.host}${path.slice(mount.container.length)}`;
}

/** Anything that could be another Hub id, such as a draft model, which the worker must be free to fetch. */
function namesAnotherModel({ args, env }: Group, hubId: string): boolean {
  const settings = [...args.flat(), ...Object.values(env)].map(literal).join('\n');
  return (settings.match(/(?<=^|["=])\w[\w.-]*\/[\w.-]+(?=$|")/gm) ?? []).some((id) => id !== hubId);
}

/** For a model from the Hub: its one download, and the launch changed so that workers share it, offline. */
export function withDownload({ cluster }: Allocation, launch: Launch): { launch: Launch; download?: Download } {
  const workers = launch.phases.flatMap((phase) => phase.processes).filter((process) => process.role);
  const first = launch.groups.find((group) => group.name === workers[0]?.group);
  const node = workers[0]?.nodes[0]?.node;
  if (!launch.model || !('hubId' in launch.model) || !first || node === undefined) return { launch };

  const { hubId } = launch.model;
  const contained = cluster.containers !== 'none';
  // A container's own disk goes when it does, so a cluster that names no cache keeps models with its images.
  const home = contained && cacheIn(first.env) === undefined ? hubVariables(containerPaths.hubCache) : undefined;
  const ownCache = { host: hostPath(cluster.paths.images), container: containerPaths.hubCache };
  const groups = launch.groups.map((group): Group => {
    const offline = workers.some((worker) => worker.group === group.name) && !namesAnotherModel(group, hubId);
    return { ...group, env: { ...home, ...(offline ? { HF_HUB_OFFLINE: '1' } : {}), ...group.env } };
  });
  const client = { ...launch.client, env: { ...home, ...launch.client.env } };
  const shared = { ...launch, groups, client, mounts: home ? [...launch.mounts, ownCache] : launch.mounts };
  const cache = contained ? onHost(cacheIn({ ...home, ...first.env }) ?? '', shared) : undefined;
  if (contained && !cache) return { launch };
  return { launch: shared, download: { hubId, group: first.name, node, cache } };
}
