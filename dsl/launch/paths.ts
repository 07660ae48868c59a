import type { Allocation } from '../schema/allocation.js';
import type { Launch } from './launch.js';
import { hostPath, type Text } from './text.js';

/** Where things are inside a container. The first two are srtctl's choice, and the third is InferenceX's. */
export const containerPaths = {
  logs: '/logs',
  model: '/model',
  inferencex: '/infmax-workspace',
  runtime: '/benchsmith',
  hubCache: '/hf_hub_cache',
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
  const named: Record<string, string | undefined> = { tokenizer: model.tokenizer, 'setup.sh': deployment.setupScript };
  for (const stage of stages) {
    if (stage.kind === 'eval') named[stage.suite] = cluster.paths.datasets[stage.suite];
    if (stage.kind === 'agentic' && 'file' in stage.traces) named['traces.jsonl'] = stage.traces.file;
  }
  const pairs: [string | undefined, string][] = [
    ...Object.entries(named).map(([name, path]): [string | undefined, string] => [
      path,
      `${containerPaths.inputs}/${name}`,
    ]),
    [cluster.paths.hubCache, containerPaths.hubCache],
    [cluster.paths.inferencex, containerPaths.inferencex],
    [localWeights(allocation), containerPaths.model],
  ];
  return new Map(pairs.filter((pair): pair is [string, string] => isPath(pair[0])));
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
