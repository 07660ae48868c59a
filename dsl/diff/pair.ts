import { canonicalJson, groupBy } from '../data.js';
import { compareSettings, type Settings, settingsOf } from '../identity.js';
import type { Allocation } from '../schema/allocation.js';

export interface Version {
  readonly allocation: Allocation;
  readonly settings: Settings;
}

export interface Pairing {
  /** Each new allocation, in order, with the old one that it stands for. */
  readonly pairs: readonly { readonly before?: Version; readonly after: Version }[];
  readonly removed: readonly Allocation[];
}

const contentOf = ({ settings }: Version): string => canonicalJson(Object.fromEntries(settings));
const nameOf = ({ allocation }: Version): string => allocation.name;
const namesIn = (plan: readonly Allocation[]): Set<string> => new Set(plan.map(({ name }) => name));

function shapeOf({ allocation: { cluster, model, deployment, stages } }: Version): string {
  const roles = deployment.roles.map(({ name, workers, layout }) => [name, workers, layout]);
  return canonicalJson([cluster.name, model.prefix, deployment.engine, roles, stages.map(({ kind }) => kind)]);
}

function sharePoint(a: Allocation, b: Allocation): boolean {
  const points = new Set(a.stages.flatMap(({ conc }) => conc));
  const related = a.benchmark === b.benchmark || a.labels.configKey === b.labels.configKey;
  return related && b.stages.some(({ conc }) => conc.some((each) => points.has(each)));
}

/** A name may spell out lengths or concurrencies, so editing those must not read as one job gone and another new. */
function nearest(after: Version, candidates: readonly Version[]): Version | undefined {
  return candidates
    .filter((before) => sharePoint(before.allocation, after.allocation))
    .map((before) => ({ before, distance: compareSettings(before.settings, after.settings).length }))
    .sort((a, b) => a.distance - b.distance)[0]?.before;
}

/** Pairs allocations that are identical, then those that do the same, then those named alike, then the nearest. */
export function pairAllocations(old: readonly Allocation[], current: readonly Allocation[]): Pairing {
  const versionOf = (allocation: Allocation): Version => ({ allocation, settings: settingsOf(allocation) });
  const unpaired = new Set(old.map(versionOf));
  const pairs = current.map((allocation): { before?: Version; after: Version } => ({ after: versionOf(allocation) }));

  function pairBy(keyOf: (version: Version) => string, choose?: typeof nearest): void {
    const groups = groupBy([...unpaired], keyOf);
    for (const pair of pairs.filter(({ before }) => !before)) {
      const candidates = (groups.get(keyOf(pair.after)) ?? []).filter((each) => unpaired.has(each));
      pair.before = choose ? choose(pair.after, candidates) : candidates[0];
      if (pair.before) unpaired.delete(pair.before);
    }
  }
  pairBy((version) => nameOf(version) + contentOf(version));
  // Where both names stay, one has taken on the other's old settings, as in a rolling bump. That is no rename.
  const [oldNames, newNames] = [namesIn(old), namesIn(current)];
  pairBy(contentOf, (after, candidates) =>
    candidates.find((before) => !oldNames.has(nameOf(after)) || !newNames.has(nameOf(before))),
  );
  pairBy(nameOf);
  pairBy(shapeOf, nearest);
  return { pairs, removed: [...unpaired].map(({ allocation }) => allocation) };
}
