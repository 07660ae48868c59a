/** Judges the keys and words inside JSON flags. */
import type { Json } from '../schema/values.js';
import type { CataloguedEngine, Setting } from './catalogue.js';
import { dashed, objectOf } from './flag-set.js';
import { historyOf, overallTable, rowsIn } from './history.js';
import { memoize } from './memoize.js';
import { didYouMean, slip } from './suggest.js';

/** For each object that refuses unknown keys, by its path, the definitions that each key has in these releases. */
const objectsIn = memoize((engine: CataloguedEngine, ...among: string[]) => {
  const { fields, releases } = historyOf(engine);
  const objects = new Map<string, Map<string, Setting[]>>();
  for (const field of among.length > 0 ? among.flatMap((each) => rowsIn(fields, releases, each)) : fields) {
    const [, path = '', key = ''] = /^(.*)\.(.*)$/.exec(field.name) ?? [];
    const keys = objects.get(path) ?? objects.set(path, new Map()).get(path)!;
    keys.set(key, [...(keys.get(key) ?? []), field]);
  }
  return objects;
});

/** Where a setting belongs, if it is a field of a JSON flag. No releases stands for all. */
export function homeOf(engine: CataloguedEngine, releases: readonly string[], name: string): string | undefined {
  const key = name.replaceAll('-', '_');
  const homes = [...objectsIn(engine, ...releases)].filter(([, keys]) => keys.has(key)).map(([path]) => path);
  return homes.length > 0 ? `Set ${key} inside ${homes.slice(0, 3).join(' or ')}.` : undefined;
}

function remedyFor(
  engine: CataloguedEngine,
  releases: readonly string[],
  key: string,
  keys: string[],
): string | undefined {
  const isFlag = overallTable(engine).exact(dashed(key));
  return (
    didYouMean(key, keys, slip) ??
    (keys.includes(key.replaceAll('-', '_')) ? 'Write it with underscores.' : undefined) ??
    // A build of no known release may have a field that is newer than the catalogue.
    (releases.length === 0
      ? undefined
      : isFlag
        ? `Set the flag ${dashed(key)} instead.`
        : (homeOf(engine, releases, key) ?? 'Remove it, or use an image that has it.'))
  );
}

/** What is wrong inside the value at `path`, as a diagnostic's code and the end of a sentence about the engine. */
export function* fieldFaults(
  engine: CataloguedEngine,
  releases: readonly string[],
  path: string,
  value: Json,
): Iterable<readonly [code: 'unknown-flag' | 'flag-value', fault: string]> {
  const keys = objectsIn(engine, ...releases).get(path);
  if (!keys) return;
  for (const [key, item] of Object.entries(objectOf(value))) {
    const definitions = keys.get(key);
    if (!definitions) {
      const remedy = !key.startsWith('_') && remedyFor(engine, releases, key, [...keys.keys()]);
      if (remedy) yield ['unknown-flag', `has no field ${key} in ${path}. ${remedy}`];
    } else if (typeof item === 'object') {
      yield* fieldFaults(engine, releases, `${path}.${key}`, item);
    } else if (releases.length > 0 && definitions.every(({ choices }) => choices?.includes(String(item)) === false)) {
      const choices = definitions[0]?.choices?.join(', ');
      yield [
        'flag-value',
        `takes one of ${choices} for ${path}.${key}, not ${JSON.stringify(item)}. Change the value.`,
      ];
    }
  }
}
