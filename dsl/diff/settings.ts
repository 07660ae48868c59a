import { localWeights } from '../launch/paths.js';
import type { Allocation } from '../schema/allocation.js';
import type { Stage } from '../schema/stage.js';
import type { Json } from '../schema/values.js';

/** Everything that decides what an allocation does on the cluster, by dotted name: `decode.flags.page-size`. */
export type Settings = ReadonlyMap<string, Json>;

/** Adds each leaf of a value under its dotted path. A list is a leaf. */
export function flatten(into: Map<string, Json>, path: string, value: unknown): void {
  // `--flag '{}'` is not the same as no flag, and an empty raw list replaces a generated one.
  const isVerbatim = /\.(flags|options|fields)\.|^(srt|engineOptions|cluster\.srt)\./.test(path);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    if (value !== undefined && (isVerbatim || !Array.isArray(value) || value.length > 0)) into.set(path, value as Json);
    return;
  }
  const entries = Object.entries(value);
  if (entries.length === 0 && isVerbatim) into.set(path, {});
  for (const [key, each] of entries) flatten(into, path ? `${path}.${key}` : key, each);
}

function keyed<T>(items: readonly T[], keyOf: (item: T) => string, valueOf: (item: T) => unknown): object {
  const byKey: Record<string, unknown> = {};
  items.forEach((item, index) => {
    const key = keyOf(item);
    byKey[Object.hasOwn(byKey, key) ? `${key}#${index + 1}` : key] = valueOf(item);
  });
  return byKey;
}

const stageName = (stage: Stage): string => (stage.kind === 'eval' ? `eval.${stage.suite}` : stage.kind);

function stageSettings({ cluster }: Allocation, stage: Stage): object {
  if (stage.kind !== 'eval') return { ...stage, kind: undefined };
  const { kind, suite, ...settings } = stage;
  return { ...settings, dataset: cluster.paths.datasets[suite] };
}

/**
 * Leaves out names, source files, waivers, facts that only checks read, and the parts of the cluster profile that the
 * allocation does not use. A value has one name whether the profile or the benchmark gave it.
 */
export function settingsOf(allocation: Allocation): Settings {
  const { name, benchmark, source, waivers, cluster, model, deployment, stages, client, slurm, ...rest } = allocation;
  const { env, imageAliases, mounts: clusterMounts, hardware, unsourced, runner, ...site } = cluster;
  const { account, partition, timeLimit, directives, srunOptions, ...requests } = cluster.slurm;
  const { models, datasets, ...paths } = cluster.paths;
  const { thresholds, acceptance, maxContext, attentionHeads, dense, expertWidth, quantBlock, ...served } = model;
  const { roles, frontend, services, mounts, secrets, speculation, ...serving } = deployment;
  const withImage = <T extends { image?: string }>(owner: T): T => ({
    ...owner,
    image: owner.image && (imageAliases[owner.image] ?? owner.image),
  });

  const settings = new Map<string, Json>();
  flatten(settings, '', {
    model: { ...served, path: localWeights(allocation) },
    ...serving,
    ...keyed(
      roles,
      (role) => role.name,
      ({ name, layout, ...role }) => ({
        ...withImage(role),
        hardware: role.hardware && hardware[role.hardware],
      }),
    ),
    frontend: { ...withImage(frontend), nginx: frontend.nginx && withImage(frontend.nginx) },
    services: keyed(services, (service) => service.name, withImage),
    serviceOrder: services.length > 1 ? services.map((service) => service.name) : undefined,
    mounts: Object.fromEntries([...clusterMounts, ...mounts].map(({ container, ...mount }) => [container, mount])),
    secrets: secrets.toSorted(),
    stages: stages.map(stageName),
    ...keyed(stages, stageName, (stage) => stageSettings(allocation, stage)),
    client: withImage(client),
    ...rest,
    slurm: {
      ...requests,
      ...slurm,
      account: slurm.account ?? account,
      partition: slurm.partition ?? partition,
      directives: { ...directives, ...slurm.directives },
      srunOptions: { ...srunOptions, ...slurm.srunOptions },
    },
    cluster: { ...site, slurm: undefined, paths },
  });
  return settings;
}
