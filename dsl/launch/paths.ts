import type { Allocation } from '../schema/allocation.js';
import type { Cluster } from '../schema/cluster.js';
import type { Launch } from './launch.js';
import { hostPath, text, type Text } from './text.js';

/** Where things are inside a container. The first two are srtctl's choice, and the third is InferenceX's. */
export const containerPaths = {
  logs: '/logs',
  model: '/model',
  inferencex: '/infmax-workspace',
  runtime: '/benchsmith',
  hubCache: '/hf_hub_cache',
  bareHubCache: '/hf_hub_cache/hub',
  inputs: '/benchsmith-inputs',
} as const;

export const isPath = (value: string | undefined): value is string => value !== undefined && /^\.?\//.test(value);

/** The model's folder on the cluster, or undefined when it comes from the Hub. */
export function localWeights({ model, cluster }: Allocation): string | undefined {
  return model.path ?? cluster.paths.models[model.alias ?? model.id] ?? cluster.paths.models[model.id];
}

/** Each host path that the allocation reads, with its place in a container. */
function inputsOf(allocation: Allocation): Map<string, string> {
  const { cluster, deployment, model, stages } = allocation;
  const inputs = new Map<string, string>();
  const add = (path: string | undefined, place: string): unknown => isPath(path) && inputs.set(path, place);
  add(model.tokenizer, `${containerPaths.inputs}/tokenizer`);
  add(deployment.setupScript, `${containerPaths.inputs}/setup.sh`);
  const traces = new Set<string>();
  for (const stage of stages) {
    if (stage.kind === 'eval') add(cluster.paths.datasets[stage.suite], `${containerPaths.inputs}/${stage.suite}`);
    if (stage.kind !== 'agentic' || !('file' in stage.traces) || traces.has(stage.traces.file)) continue;
    traces.add(stage.traces.file);
    add(stage.traces.file, `${containerPaths.inputs}/traces${traces.size > 1 ? `-${traces.size}` : ''}.jsonl`);
  }
  add(cluster.paths.hubCache, containerPaths.hubCache);
  if (!cluster.paths.hubCache) add(cluster.paths.bareHubCache, containerPaths.bareHubCache);
  add(cluster.paths.inferencex, containerPaths.inferencex);
  add(localWeights(allocation), containerPaths.model);
  return inputs;
}

/** The paths inside the project that a job needs to find there. */
export function projectInputs(allocation: Allocation): string[] {
  const { cluster, deployment, client } = allocation;
  const { roles, frontend, services, mounts } = deployment;
  const images = [...roles, frontend, frontend.nginx, ...services, client].map((user) => user?.image);
  const contained = [
    ...[...cluster.mounts, ...mounts].map(({ host }) => host),
    ...images.flatMap((image) => (image === undefined ? [] : withAliasResolved(allocation, image))),
  ];
  const paths = [
    ...inputsOf(allocation).keys(),
    cluster.paths.configs,
    ...(cluster.containers === 'none' ? [] : contained),
  ];
  return [...new Set(paths)].flatMap((path) => (path?.startsWith('./') ? path : []));
}

/** Where the host has an input: in a submission's snapshot, if that holds a copy. */
export const inputPath = ({ copies }: Allocation, path: string): Text => hostPath(copies?.[path] ?? path);

/** How a process names one of the allocation's host paths. Anything else, such as a Hub id, is left as it is. */
export function seenPath(allocation: Allocation, path: string): Text {
  return allocation.cluster.containers === 'none'
    ? inputPath(allocation, path)
    : (inputsOf(allocation).get(path) ?? path);
}

/** What an engine is told to load: a folder or a Hub id. */
export function modelArgument(allocation: Allocation): Text {
  return seenPath(allocation, localWeights(allocation) ?? allocation.model.id);
}

/** Every mount but the log and runtime folders, which each target adds in its own way. */
export function mountsOf(allocation: Allocation): Launch['mounts'] {
  const { cluster, deployment } = allocation;
  if (cluster.containers === 'none') return [];
  const inputs = [...inputsOf(allocation)].map(([host, container]) => ({ host, container }));
  // One mount to a place in the container, and the benchmark's own wins.
  const byPlace = new Map([...cluster.mounts, ...inputs, ...deployment.mounts].map((each) => [each.container, each]));
  // In order of place, so that no folder is mounted over a mount inside it.
  return [...byPlace.values()]
    .sort((a, b) => (a.container < b.container ? -1 : 1))
    .map((each) => ({ ...each, host: inputPath(allocation, each.host) }));
}

/** The setup script, if it is one of the project's own files. */
export function projectScript({ setupScript }: Allocation['deployment']): string | undefined {
  return setupScript?.startsWith('./') ? setupScript : undefined;
}

/** All three, since a cache variable inherited from the submitting shell would beat `HF_HOME`. */
export function hubVariables(home: string): Record<string, string> {
  return { HF_HOME: home, HF_HUB_CACHE: `${home}/hub`, HUGGINGFACE_HUB_CACHE: `${home}/hub` };
}

export function withAliasResolved({ cluster }: Allocation, image: string): string {
  return Object.hasOwn(cluster.imageAliases, image) ? cluster.imageAliases[image]! : image;
}

/** Where srtctl mounts its own `configs/`, and so where recipes expect it. */
const mountPoint = '/configs';

/** A file in the cluster's configs folder, as a process sees it. Nothing, if the cluster names no such folder. */
export function inConfigs({ paths, containers }: Cluster, name: string): Text | undefined {
  return paths.configs && text`${containers === 'none' ? hostPath(paths.configs) : mountPoint}/${name}`;
}

export function configsMount({ paths, containers }: Cluster): Launch['mounts'] {
  return paths.configs && containers !== 'none' ? [{ host: hostPath(paths.configs), container: mountPoint }] : [];
}
