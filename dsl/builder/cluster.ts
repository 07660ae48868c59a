import { type ClusterName, clusters } from '../catalogue/clusters.js';
import { isObject, merge } from '../data.js';
import { Problem } from '../problem.js';
import { Benchmark } from './benchmark.js';
import { callSite } from './call-site.js';
import type { Known } from './misuse.js';
import type { Preset } from './preset.js';
import { type ClusterOptions, type ClusterProfile, defineCluster } from './profile.js';

type NoSuchCluster<C> =
  `There is no cluster called ${C & string}. Choose a built-in one, or pass defineCluster({...}).`;
type ProfileOf<C> = C extends ClusterName ? (typeof clusters)[C] : C;
type Start<Profile> =
  Profile extends ClusterProfile<Preset<infer E>>
    ? Benchmark<'preset' | 'topology' | 'workload' | 'conc', E>
    : Benchmark<'model' | 'engine' | 'topology' | 'workload' | 'conc'>;

/**
 * A site's changes to a profile: any of the `ClusterOptions`. Objects merge by key, and `undefined` removes a value.
 */
export type SiteOverrides = Partial<Omit<ClusterOptions, 'gpu'>> & {
  /** Changes to the GPUs of one node. */
  readonly gpu?: Partial<ClusterOptions['gpu']>;
};

function sets(overrides: unknown, [key, ...rest]: readonly string[]): boolean {
  return key === undefined || (isObject(overrides) && key in overrides && sets(overrides[key], rest));
}

/**
 * Starts a benchmark on a built-in cluster, or on the result of `defineCluster()`. If the cluster has a preset, that
 * supplies the model, the engine and the image.
 *
 * `overrides` are a site's changes to the profile, and may be any of the `ClusterOptions`. Objects merge by key, and
 * `undefined` removes a value. An override of `paths.hubCache` or `paths.bareHubCache` replaces both.
 *
 * @example
 * ```ts
 * cluster('mi355x', { slurm: { account: 'perf', partition: 'gpu' } }).agg(tp8).fixedSeq(8192, 1024).conc(64);
 * ```
 * The script has:
 * ```sh
 * #SBATCH --account=perf
 * #SBATCH --partition=gpu
 * ```
 */
export function cluster<const C extends string | ClusterProfile>(
  which: Known<C, ClusterName | ClusterProfile, NoSuchCluster<C>>,
  overrides?: SiteOverrides,
): Start<ProfileOf<C>> {
  const profile = (typeof which === 'string' ? clusters[which as ClusterName] : which) as ClusterProfile | undefined;
  if (!profile?.facts) {
    const names = Object.keys(clusters).join(', ');
    throw new Problem(
      'unknown-cluster',
      `There is no such cluster. Choose from ${names}, or pass defineCluster({...}).`,
    );
  }
  const stray = Object.keys(profile).find((key) => key !== 'facts' && key !== 'preset');
  if (stray !== undefined)
    throw new Problem(
      'invalid-value',
      `A profile's ${stray} cannot be changed by spreading it. Write cluster(profile, { ${stray}: ... }).`,
    );
  const unsourced = profile.facts.unsourced.filter((field) => !sets(overrides, field.split('.')));
  // A site's own cache replaces the profile's, of whichever kind.
  const namesCache = ['hubCache', 'bareHubCache'].some((key) => sets(overrides, ['paths', key]));
  const paths = merge(profile.facts.paths, namesCache ? { hubCache: undefined, bareHubCache: undefined } : {});
  const { facts } = overrides ? defineCluster(merge({ ...profile.facts, paths, unsourced }, overrides)) : profile;
  const calls = { method: 'cluster', site: callSite() };
  const spec = { cluster: facts, preset: profile.preset, evals: [], bare: false, layers: [], calls };
  return new Benchmark(spec) as Start<ProfileOf<C>>;
}
