import { groupBy } from '../dsl/data.js';
import type { Diagnostic } from '../dsl/diagnostic.js';
import { attempt } from './attempt.js';
import { note, warning } from './diagnostics.js';
import { imagesFile, sharedImages } from './emit/images.js';
import { moduleOf } from './emit/module.js';
import { withAcceptance } from './master/acceptance.js';
import { coverageNotes, coverageOf, type KeyCoverage } from './master/coverage.js';
import { describeDisagreement, disagreementsOf } from './master/disagreements.js';
import { withEvals } from './master/evals.js';
import { isFragment } from './master/fragment.js';
import { withUniqueNames } from './names.js';
import { type Site, siteFile, siteSource, sitesOf } from './site/site-file.js';
import { findSources, type Source, variantKey } from './sources.js';
import { ClusterChooser } from './translate/cluster.js';
import { type Imported, translate } from './translate/translate.js';

export interface ImportOptions {
  /** InferenceX master configs. */
  readonly master?: readonly string[];
  readonly cluster?: string;
  /** Leave out the recipes that no master entry names. */
  readonly onlyNamed?: boolean;
  /** The text of the `_images.ts` that is already there. */
  readonly images?: string;
}

export interface Import {
  readonly benchmarks: readonly Imported[];
  /** TypeScript source, by file name. */
  readonly modules: ReadonlyMap<string, string>;
  /** What the site file among them must hold. */
  readonly sites: readonly Site[];
  /** Every key of the master configs. */
  readonly keys: readonly KeyCoverage[];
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

/** The variants to import without labels. A fragment has no meaning without an entry. */
function unnamed(
  variants: readonly Source[],
  { master = [], onlyNamed }: ImportOptions,
  diagnostics: Diagnostic[],
): Source[] {
  if (master.length === 0 || variants.length === 0) return [...variants];
  const kept = onlyNamed ? [] : variants.filter(({ recipe }) => !isFragment(recipe));
  const outcomes = [
    ...(kept.length > 0 ? [`${kept.length} imported without labels, which --only-named leaves out`] : []),
    ...(kept.length < variants.length
      ? [`${variants.length - kept.length} left out${onlyNamed ? '' : ', as fragments that need one'}`]
      : []),
  ];
  diagnostics.push(
    note({ code: 'unmatched', message: `Recipes that no master entry names: ${outcomes.join(', and ')}.` }),
  );
  return kept;
}

/** Turns srt-slurm recipes into source, writing nothing. A recipe that cannot be imported costs only itself. */
export async function importRecipes(paths: readonly string[], options: ImportOptions = {}): Promise<Import> {
  const diagnostics: Diagnostic[] = [];
  const clusters = new ClusterChooser(options.cluster);
  const sources = findSources(paths, options.master ?? [], diagnostics);
  const failed = new Set<Source>();
  const translated = (source: Source): Imported[] => {
    const again = (acceptance: number): Imported => translate({ ...source, acceptance }, clusters);
    const one = attempt(diagnostics, () => withAcceptance(translate(source, clusters), again));
    if (!one) failed.add(source);
    return one ? [one] : [];
  };
  const labelled = withEvals(bestCandidates(sources.named.flatMap(translated)));
  const used = new Set([...labelled.map(({ source }) => source), ...failed].map(variantKey));
  const others = unnamed(
    sources.variants.filter((one) => !used.has(variantKey(one))),
    options,
    diagnostics,
  );
  const order = new Map(sources.variants.map(({ file }, index) => [file, index]));
  const all = [...labelled, ...others.flatMap(translated)].sort(
    (a, b) => order.get(a.source.file)! - order.get(b.source.file)!,
  );
  const benchmarks = withUniqueNames(all, diagnostics);
  const outcomes = [...sources.found].map(
    ([{ point }, meant]) => [point, !meant || meant.some((one) => failed.has(one)) ? 'failed' : 'unfit'] as const,
  );
  const keys = coverageOf(sources.keys, benchmarks, new Map(outcomes));
  diagnostics.push(...coverageNotes(keys));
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
  return { benchmarks, modules, sites, keys, diagnostics: [...distinct.values()] };
}
