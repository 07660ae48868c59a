// What each imported benchmark needs its site to supply.
import { blankMark } from '../../dsl/blanks.js';
import { groupBy } from '../../dsl/data.js';
import { containerPaths } from '../../dsl/launch/paths.js';
import { imagesNamedIn } from '../emit/images.js';
import type { Imported } from '../translate/translate.js';

/** One line of a site file. */
export interface Need {
  /** In a cluster's profile. A mount is `['mounts', its place in the container]`. */
  readonly path: readonly string[];
  readonly blank: string;
  /** What to put there. */
  readonly hint: string;
}

const folder = (name: string): string => `/${blankMark}/${name.replace(/[^\w./-]/g, '_').replace(/^\/+/, '')}`;

const checkout: Need = {
  path: ['paths', 'inferencex'],
  blank: folder('InferenceX'),
  hint: 'inferencex: an InferenceX checkout with its submodules, for the clients and the eval tasks.',
};
const configs: Need = {
  path: ['paths', 'configs'],
  blank: folder('configs'),
  hint: "configs: srt-slurm's configs folder, with etcd and nats-server for these nodes, and the setup scripts.",
};
const index: Need = {
  path: ['packageIndex'],
  blank: `https://${blankMark}.invalid/simple`,
  hint: "packageIndex: a Python package index that has the nightlies of Dynamo, such as NVIDIA's.",
};

/** The folders that InferenceX's launchers mount, and its recipes take for granted. */
const launcherMounts = {
  [containerPaths.hubCache]: 'what is downloaded from the Hub',
  '/aiperf_mmap_cache': "AIPerf's prepared traces",
};

function mountNeeds({ settings, cluster }: Imported): Need[] {
  const { paths } = cluster.profile ?? {};
  const naming = (place: string) => settings.filter(({ code }) => code.startsWith(`"${place}`));
  const isMounted = (place: string): boolean =>
    naming(place).some(({ method }) => method === 'mount' || method === 'srt') ||
    (place === containerPaths.hubCache && !!(paths?.hubCache ?? paths?.bareHubCache));
  return Object.entries(launcherMounts)
    .filter(([place]) => naming(place).length > 0 && !isMounted(place))
    .map(([place, use]) => ({
      path: ['mounts', place],
      blank: folder(place),
      hint: `mounts, at ${place}: a shared, writable folder for ${use}.`,
    }));
}

/**
 * Weights go by Hub id, since one alias may mean two models. A served name is only a guess at the id, and recipes
 * give one name to the FP4 and the FP8 weights alike, so where aliases tell those apart they are the key.
 */
function modelNeeds(benchmarks: readonly Imported[]): Need[] {
  const models = benchmarks.map(({ facts }) => facts.model);
  const byId = groupBy(models, ({ id }) => id);
  const aliased = models.filter(({ alias }) => alias !== undefined);
  return aliased.map(({ id, alias = id, isGuessed }) => {
    const key = isGuessed && byId.get(id)!.some((other) => other.alias !== alias) ? alias : id;
    return {
      path: ['paths', 'models', key],
      blank: folder(`models/${key}`),
      hint: "models: the folder of each model's weights, as the compute nodes see it.",
    };
  });
}

function ownNeeds(benchmark: Imported): Need[] {
  const { settings, facts, cluster } = benchmark;
  const has = (wanted: string): boolean => settings.some(({ method }) => method === wanted);
  const namesCheckout = settings.some(({ code }) => code.includes(`${containerPaths.inferencex}/`));
  const hasEncoder = has('fixedSeq') && facts.model.chatEncoder;
  // A built-in cluster mounts a checkout in every job.
  const needsCheckout = cluster.profile || has('agentic') || namesCheckout || hasEncoder;
  const aliases = imagesNamedIn(benchmark).filter((image) => !/[:/]/.test(image));
  return [
    ...(needsCheckout ? [checkout] : []),
    ...(facts.frontend.hasInfra || has('setupScript') ? [configs] : []),
    ...(facts.frontend.isNightly ? [index] : []),
    ...mountNeeds(benchmark),
    ...aliases.map((alias) => ({
      path: ['imageAliases', alias],
      blank: folder(`images/${alias}`),
      hint: 'imageAliases: the image, or the squash file, that each name stands for.',
    })),
  ];
}

/** Of the benchmarks of one cluster, each need once. */
export function needsOf(benchmarks: readonly Imported[]): Need[] {
  const all = [...benchmarks.flatMap(ownNeeds), ...modelNeeds(benchmarks)];
  return [...new Map(all.map((need) => [JSON.stringify(need.path), need])).values()];
}
