import { join, relative } from 'node:path';
import { verifyImport } from '../../cli/import/verify.js';
import { importRecipes } from '../../importer/import.js';
import { disagreementsOf } from '../../importer/master/disagreements.js';
import { referenceData } from '../support/requirements.js';

export const inferencex = referenceData('inferencex');

async function importCorpus() {
  const master = ['amd', 'nvidia'].map((vendor) => join(inferencex!, 'configs', `${vendor}-master.yaml`));
  const recipes = join(inferencex!, 'recipes');
  const imported = await importRecipes([recipes], { master });
  const verdict = await verifyImport(imported, 'recipes');
  const benchmarks = imported.benchmarks.map((one) => {
    const { file, selector, recipe, entry } = one.source;
    const own = verdict.allocations.filter(({ benchmark }) => benchmark === one.name);
    return {
      path: relative(recipes, file),
      selector,
      recipe,
      entry,
      allocation: own[0]!,
      /** A replay has one for each concurrency. */
      throughput: own.filter(({ stages }) => stages[0].kind !== 'eval'),
      evals: own.filter(({ stages }) => stages[0].kind === 'eval'),
      disagreements: entry ? disagreementsOf(one, entry) : [],
    };
  });
  return { imported, verdict, benchmarks };
}

let corpus: ReturnType<typeof importCorpus> | undefined;

/** InferenceX's recipes with their master configs: imported, type-checked and resolved once for all the tests. */
export function labelledCorpus() {
  return (corpus ??= importCorpus());
}
