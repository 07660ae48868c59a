import type { EngineName } from '../schema/deployment.js';
import { type CataloguedEngine, type Flag, type ImageCatalogue, isCatalogued } from './catalogue.js';
import { FlagTable } from './flag-table.js';
import { historyOf, overallTable, releaseTable, rowsIn } from './history.js';
import { taggedVersion } from './image-version.js';
import { memoize } from './memoize.js';
import { didYouMean } from './suggest.js';

/** What is known of the flags and variables that one image reads. */
export interface ImageFlags {
  /** The release or image, for messages. */
  readonly label: string;
  /** Without a catalogue of its own, only slips of the hand can be told from flags that are new. */
  readonly isExact: boolean;
  /** The definitions that the flag may have there, or else what is wrong and how to mend it. */
  flag(spelling: string): readonly Flag[] | string;
  /** When a flag that the image lacks was last or is next there, if that is known. */
  history?(spelling: string): string | undefined;
  /** Why the image would not read one of its engine's variables, if it would not. */
  variable(name: string): string | undefined;
}

/** The edits within which an unheard-of name is taken for a misspelling. */
const slip = 2;

/** The catalogued releases that an image may hold. A dated tag is a nightly build on the way to the next release. */
export function releasesOf(engine: CataloguedEngine, image: string): string[] {
  const { version = '', rest = '' } = taggedVersion(engine, image) ?? {};
  const { releases } = historyOf(engine);
  if (!releases.includes(version)) return [];
  if (!/20\d{6}/.test(rest)) return [version];
  const base = version.replace(/\.post\d+$/, '');
  const next = releases.slice(releases.indexOf(version) + 1).find((release) => !release.startsWith(`${base}.`));
  return next ? [version, next] : [];
}

/** Says when something that `release` lacks was last or is next there. */
function whenPresent(
  engine: CataloguedEngine,
  release: string,
  isIn: (release: string) => unknown,
): string | undefined {
  const { releases } = historyOf(engine);
  const index = releases.indexOf(release);
  const last = releases.slice(0, index).findLastIndex(isIn);
  if (last >= 0) return `It was removed in ${releases[last + 1]}.`;
  const first = releases.slice(index).find(isIn);
  return first && `It was added in ${first}.`;
}

function lookUp(
  tables: readonly FlagTable[],
  label: string,
  spelling: string,
  when?: () => string | undefined,
): Flag[] | string {
  const matches = tables.map((table) => table.matches(spelling));
  const found = matches.filter(({ length }) => length === 1).flat();
  if (found.length > 0) return found;
  const candidates = (matches[0] ?? []).map(({ name }) => name);
  const history = when?.();
  const advice =
    candidates.length > 1
      ? `Write out one of ${candidates.slice(0, 5).join(', ')}.`
      : didYouMean(spelling, tables[0]?.spellings ?? [], history ? slip : undefined);
  return [`${label} has no flag ${spelling}.`, history, advice ?? 'Remove it, or use an image that has it.']
    .filter(Boolean)
    .join(' ');
}

const variablesIn = memoize((engine: CataloguedEngine, release: string) => {
  const { variables, releases } = historyOf(engine);
  return new Set(rowsIn(variables, releases, release).map(({ name }) => name));
});

function unreadVariable(engine: CataloguedEngine, releases: readonly string[], name: string): string | undefined {
  const [release = ''] = releases;
  if (!name.startsWith(`${engine.toUpperCase()}_`) || releases.some((each) => variablesIn(engine, each).has(name)))
    return undefined;
  const history = whenPresent(engine, release, (each) => variablesIn(engine, each).has(name));
  // A name that no release has may belong to a kernel library or a patch.
  const advice = history
    ? `${history} Remove it, or use an image that reads it.`
    : didYouMean(name, [...variablesIn(engine, release)], slip);
  return advice && `${engine} ${release} does not read ${name}. ${advice}`;
}

const ofReleases = memoize((engine: CataloguedEngine, ...releases: string[]): ImageFlags => {
  const [release = ''] = releases;
  const label = `${engine} ${release}`;
  const tables = releases.map((each) => releaseTable(engine, each));
  const history = (spelling: string): string | undefined =>
    whenPresent(engine, release, (each) => releaseTable(engine, each).exact(spelling));
  return {
    label,
    isExact: true,
    flag: memoize((spelling: string) => lookUp(tables, label, spelling, () => history(spelling))),
    history,
    variable: memoize((name: string) => unreadVariable(engine, releases, name)),
  };
});

const ofAnyRelease = memoize((engine: CataloguedEngine): ImageFlags => ({
  label: engine,
  isExact: false,
  flag: memoize((spelling: string) => {
    const table = overallTable(engine);
    const matches = table.matches(spelling);
    const suggestion = matches.length === 0 ? didYouMean(spelling, table.spellings, slip) : undefined;
    return suggestion ? `No catalogued ${engine} release has the flag ${spelling}. ${suggestion}` : matches;
  }),
  variable: () => undefined,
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
    saved.set(
      catalogue,
      memoize((spelling: string) => lookUp(tables, image, spelling)),
    );
  }
  return { label: image, isExact: true, flag: saved.get(catalogue)!, variable: (name) => shipped?.variable(name) };
}
