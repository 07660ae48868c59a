// The one file in which a site says what the recipes left to their launcher.
import { format } from 'prettier';
import { blankMark } from '../../dsl/blanks.js';
import { byNumbers, groupBy, isObject, merge } from '../../dsl/data.js';
import type { Cluster } from '../../dsl/schema/cluster.js';
import type { JsonObject } from '../../dsl/schema/values.js';
import { valueAt } from '../../dsl/srt/json.js';
import { commentCode, keyCode, literal } from '../emit/literal.js';
import type { ClusterChoice } from '../translate/cluster.js';
import type { Imported } from '../translate/translate.js';
import { type Need, needsOf } from './needs.js';

export const siteFile = '_site.ts';

/** One cluster's export. */
export interface Site {
  readonly cluster: ClusterChoice;
  readonly needs: readonly Need[];
}

export function sitesOf(benchmarks: readonly Imported[]): Site[] {
  return [...groupBy(benchmarks, ({ cluster }) => cluster.name).values()]
    .map((all) => ({ cluster: all[0].cluster, needs: needsOf(all) }))
    .sort((a, b) => byNumbers(a.cluster.name, b.cluster.name));
}

export function isListed({ path }: Need, cluster: Cluster): boolean {
  if (path[0] !== 'mounts') return valueAt(cluster as JsonObject, path) !== undefined;
  return cluster.mounts.some(({ container }) => container === path[1]);
}

/** The needs as part of a profile. A list replaces the built-in one, so that one's mounts are written again. */
export function overridesOf(needs: readonly Need[], mounted: Cluster['mounts'] = []): object {
  const sorted = needs.toSorted((a, b) => a.path.length - b.path.length || byNumbers(String(a.path), String(b.path)));
  const mounts = sorted.flatMap(({ path, blank }) => (path[0] === 'mounts' ? { host: blank, container: path[1] } : []));
  const others = sorted
    .filter(({ path }) => path[0] !== 'mounts')
    .map(({ path, blank }) => path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), blank));
  return merge(others.reduce<object>(merge, {}), { mounts: mounts.length > 0 ? [...mounted, ...mounts] : undefined });
}

/** One key to a line, so that each blank is filled on its own. */
function linesCode(value: unknown): string {
  if (!isObject(value) || !literal(value).includes(blankMark)) return literal(value);
  const entries = Object.entries(value).filter(([, child]) => child !== undefined);
  return `{\n${entries.map(([key, child]) => `${keyCode(key)}: ${linesCode(child)}`).join(',\n')} }`;
}

const formatted = (code: string): Promise<string> =>
  format(code, { parser: 'babel-ts', singleQuote: true, printWidth: 120 });

export function exportSource({ cluster, needs }: Site): Promise<string> {
  const { identifier, profile, options } = cluster;
  const { account, partition } = profile?.slurm ?? {};
  const slurm = (account ?? partition) ? { account, partition } : undefined;
  const facts = linesCode({ ...options, slurm, ...overridesOf(needs, profile?.mounts) });
  const given = profile ? `${literal(profile.name)}, ${facts}` : `defineCluster(${facts})`;
  return formatted(`export const ${identifier} = cluster(${given});`);
}

export async function siteSource(sites: readonly Site[]): Promise<string> {
  const hints = new Set(sites.flatMap(({ needs }) => needs.map(({ hint }) => `- ${hint}`)));
  const about = [
    "What only your site can say. Import never overwrites this file. Set each cluster's slurm.account and",
    `slurm.partition, and replace each value that holds ${blankMark}. \`benchsmith doctor\` lists those that are left.`,
    ...[...hints].sort(),
  ];
  const used = ['cluster', ...(sites.some(({ cluster }) => !cluster.profile) ? ['defineCluster'] : [])];
  const head = `${commentCode(about.join('\n'))}import { ${used.join(', ')} } from 'benchsmith';\n`;
  return [head, ...(await Promise.all(sites.map(exportSource)))].join('\n');
}
