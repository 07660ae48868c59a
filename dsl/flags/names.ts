import type { EngineName } from '../schema/deployment.js';
import { type CataloguedEngine, type Flag, isCatalogued } from './catalogue.js';
import { historyOf, overallTable, releaseTable } from './history.js';
import { memoize } from './memoize.js';

/** A flag as it reaches the command line, and the `.key` path into its JSON value that vLLM allows after it. */
export const splitFlag = memoize((flag: string): readonly [spelling: string, path: string] => {
  const [head = ''] = flag.split('.');
  return [head.replaceAll('_', '-'), flag.slice(head.length)];
});

function definitionOf(engine: CataloguedEngine, spelling: string): Flag | undefined {
  const table = overallTable(engine);
  const matches = table.matches(spelling);
  if (matches.length <= 1) return matches[0];
  // An abbreviation that later flags made ambiguous keeps the meaning that it had.
  for (const release of historyOf(engine).releases) {
    const [only, another] = releaseTable(engine, release).matches(spelling);
    if (only && !another) return table.exact(only.name);
  }
  return undefined;
}

/** One name for all of a flag's aliases and unambiguous abbreviations, in any release. */
export const canonicalName = memoize((engine: EngineName, flag: string): string => {
  if (!isCatalogued(engine)) return flag;
  const [spelling, path] = splitFlag(flag);
  return (definitionOf(engine, spelling)?.name ?? spelling) + path;
});
