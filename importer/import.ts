import { groupBy } from '../dsl/data.js';
import type { Diagnostic } from '../dsl/diagnostic.js';
import { attempt } from './attempt.js';
import { warning } from './diagnostics.js';
import { imagesFile, sharedImages } from './emit/images.js';
import { moduleOf } from './emit/module.js';
import { describeDisagreement, disagreementsOf } from './master/disagreements.js';
import { withUniqueNames } from './names.js';
import { type Site, siteFile, siteSource, sitesOf } from './site/site-file.js';
import { findSources } from './sources.js';
import { ClusterChooser } from './translate/cluster.js';
import { type Imported, translate } from './translate/translate.js';

export interface ImportOptions {
  /** InferenceX master configs. */
  readonly master?: readonly string[];
  readonly cluster?: string;
  /** The text of the `_images.ts` that is already there. */
  readonly images?: string;
}

export interface Import {
  readonly benchmarks: readonly Imported[];
  /** TypeScript source, by file name. */
  readonly modules: ReadonlyMap<string, string>;
  /** What the site file among them must hold. */
  readonly sites: readonly Site[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Of the variants that one entry might mean, keeps those that agree with it best. */
function bestCandidates(all: readonly Imported[]): Imported[] {
  const misfit = (one: Imported): number =>
    one.source.isCandidate && one.source.entry ? disagreementsOf(one, one.source.entry).length : 0;
  const rivals = groupBy(all, ({ source }) => source.entry?.point);
  return all.filter(
    (one) =>
      !one.source.isCandidate || rivals.get(one.source.entry?.point)?.every((other) => misfit(one) <= misfit(other)),
  );
}

function labelFindings(one: Imported): Diagnostic[] {
  const { entry } = one.source;
  return entry ? disagreementsOf(one, entry).map((found) => describeDisagreement(one, entry, found)) : [];
}

/** Turns srt-slurm recipes into source, writing nothing. A recipe that cannot be imported costs only itself. */
export async function importRecipes(paths: readonly string[], options: ImportOptions = {}): Promise<Import> {
  const diagnostics: Diagnostic[] = [];
  const clusters = new ClusterChooser(options.cluster);
  const translated = findSources(paths, options.master ?? [], diagnostics).flatMap(
    (source) => attempt(diagnostics, () => translate(source, clusters)) ?? [],
  );
  const benchmarks = withUniqueNames(bestCandidates(translated), diagnostics);
  diagnostics.push(...benchmarks.flatMap((one) => [...one.warnings.map(warning), ...labelFindings(one)]));

  const images = sharedImages(benchmarks, options.images);
  const modules = new Map<string, string>();
  for (const [name, family] of groupBy(benchmarks, ({ family }) => family))
    modules.set(`${name}.ts`, await moduleOf(family, images));
  if (modules.size > 0 && images.names.size > 0) modules.set(imagesFile, images.text);
  const sites = sitesOf(benchmarks);
  if (sites.length > 0) modules.set(siteFile, await siteSource(sites));
  // The variants of a bundle each find the faults of its base.
  const distinct = new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  return { benchmarks, modules, sites, diagnostics: [...distinct.values()] };
}
