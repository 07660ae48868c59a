import type { EngineName } from '../schema/deployment.js';
import type { Json } from '../schema/values.js';
import { type CataloguedEngine, type ImageCatalogue, isCatalogued, type Setting } from './catalogue.js';
import { FlagTable } from './flag-table.js';
import { historyOf, overallTable, releaseSettings, releaseTable } from './history.js';
import { taggedVersion } from './image-version.js';
import { fieldFaults, homeOf } from './json-fields.js';
import { memoize } from './memoize.js';
import { type KnownParser, lookUp, whenPresent } from './parsers.js';
import { didYouMean, slip } from './suggest.js';

/** What is known of the flags and variables that one image reads. */
export interface ImageFlags extends KnownParser {
  /** When a flag that the image lacks was last or is next there, if that is known. */
  readonly history?: (spelling: string) => string | undefined;
  /** Why the image would not read one of its engine's variables, if it would not. */
  variable(name: string): string | undefined;
  /** The forms that a variable may have there. */
  variableForms?(name: string): readonly Setting[];
  /** What is wrong inside a JSON flag, by its canonical name. */
  fields?(flag: string, value: Json): ReturnType<typeof fieldFaults>;
}

/** The catalogued releases that an image may hold. A dated tag is a nightly build on the way to the next release. */
export const releasesOf = memoize((engine: CataloguedEngine, image: string): readonly string[] => {
  const { version = '', rest = '' } = taggedVersion(engine, image) ?? {};
  const { releases } = historyOf(engine);
  if (!releases.includes(version)) return [];
  if (!/20\d{6}/.test(rest)) return [version];
  const base = version.replace(/\.post\d+$/, '');
  const next = releases.slice(releases.indexOf(version) + 1).find((release) => !release.startsWith(`${base}.`));
  return next ? [version, next] : [];
});

const variablesIn = (engine: CataloguedEngine, release: string) => releaseSettings(engine, 'variables', release);

function unreadVariable(engine: CataloguedEngine, releases: readonly string[], name: string): string | undefined {
  const [release = ''] = releases;
  if (!name.startsWith(`${engine.toUpperCase()}_`) || releases.some((each) => variablesIn(engine, each).has(name)))
    return undefined;
  const history = whenPresent(engine, release, (each) => variablesIn(engine, each).has(name));
  // A name that no release has may belong to a kernel library or a patch.
  const advice = history
    ? `${history} Remove it, or use an image that reads it.`
    : didYouMean(name, [...variablesIn(engine, release).keys()], slip);
  return advice && `${engine} ${release} does not read ${name}. ${advice}`;
}

const ofReleases = memoize((engine: CataloguedEngine, ...releases: string[]): ImageFlags => {
  const [release = ''] = releases;
  const label = `${engine} ${release}`;
  const tables = releases.map((each) => releaseTable(engine, each));
  const history = (spelling: string): string | undefined =>
    whenPresent(engine, release, (each) => releaseTable(engine, each).exact(spelling));
  const home = (spelling: string): string | undefined => homeOf(engine, releases, spelling);
  return {
    label,
    isExact: true,
    flag: memoize((spelling: string) => lookUp(tables, label, spelling, { history, home })),
    history,
    fields: (flag, value) => fieldFaults(engine, releases, flag, value),
    variableForms: memoize((name: string) => releases.flatMap((each) => variablesIn(engine, each).get(name) ?? [])),
    variable: memoize((name: string) => unreadVariable(engine, releases, name)),
  };
});

const ofAnyRelease = memoize((engine: CataloguedEngine): ImageFlags => ({
  label: engine,
  isExact: false,
  flag: memoize((spelling: string) => {
    const table = overallTable(engine);
    const matches = table.matches(spelling);
    const suggestion =
      matches.length === 0 ? (homeOf(engine, [], spelling) ?? didYouMean(spelling, table.spellings, slip)) : undefined;
    return suggestion ? `No catalogued ${engine} release has the flag ${spelling}. ${suggestion}` : matches;
  }),
  variable: () => undefined,
  fields: (flag, value) => fieldFaults(engine, [], flag, value),
  // A list of choices may have grown since the newest release, but a number stays a number.
  variableForms: memoize((name: string) => [
    { name, type: variablesIn(engine, historyOf(engine).releases.at(-1)!).get(name)?.type },
  ]),
}));

const ofImage = memoize((engine: CataloguedEngine, image: string) => {
  const releases = releasesOf(engine, image);
  return releases.length > 0 ? ofReleases(engine, ...releases) : ofAnyRelease(engine);
});

const saved = new WeakMap<ImageCatalogue, ImageFlags['flag']>();

/** A saved catalogue comes before the image's tag. Undefined where there is neither it nor a shipped one. */
export function imageFlags(
  engine: EngineName,
  image = '',
  catalogues: readonly ImageCatalogue[],
): ImageFlags | undefined {
  const shipped = isCatalogued(engine) ? ofImage(engine, image) : undefined;
  const catalogue = catalogues.find((each) => each.image === image);
  if (!catalogue) return shipped;
  if (!saved.has(catalogue)) {
    const tables = [new FlagTable(catalogue.flags)];
    const home = (spelling: string): string | undefined =>
      isCatalogued(engine) ? homeOf(engine, [], spelling) : undefined;
    saved.set(
      catalogue,
      memoize((spelling: string) => lookUp(tables, image, spelling, { home })),
    );
  }
  return {
    variable: () => undefined,
    ...shipped,
    label: image,
    isExact: true,
    flag: saved.get(catalogue)!,
    history: undefined,
  };
}
