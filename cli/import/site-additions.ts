import { join, resolve } from 'node:path';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { warning } from '../../importer/diagnostics.js';
import { literal } from '../../importer/emit/literal.js';
import { exportSource, isListed, overridesOf, type Site, siteFile } from '../../importer/site/site-file.js';
import { noCache } from '../generate/cache.js';
import { loadRecipes } from '../generate/load-recipes.js';
import { replaceFile } from '../replace-files.js';
import { inTemporaryFolder } from '../temporary-folder.js';

/** The site file is the user's own code, so it is asked what it holds, as a recipe would ask. */
async function additionTo(file: string, site: Site, folder: string): Promise<string | undefined> {
  const { identifier, profile } = site.cluster;
  const probe = join(folder, `${identifier}.ts`);
  replaceFile(probe, `export { ${identifier} } from ${literal(resolve(file))};\n`);
  const { entries, failures } = await loadRecipes(folder, [probe], noCache);
  const failure = failures.get(probe);
  if (failure && failure.code !== 'no-benchmarks') return `It does not load. ${failure.message} Then import again.`;
  const cluster = entries[0]?.benchmark.spec.cluster;
  if (!cluster) {
    const imported = profile ? '' : ', and import defineCluster';
    return `It exports no ${identifier}. Add this${imported}:\n${(await exportSource(site)).trimEnd()}`;
  }
  const lacking = site.needs.filter((need) => !isListed(need, cluster));
  return lacking.length > 0
    ? `Add these to ${identifier}: ${literal(overridesOf(lacking, cluster.mounts))}`
    : undefined;
}

/** What an import needs and the site file that is already there lacks. */
export function siteAdditions(sites: readonly Site[], out: string): Promise<Diagnostic[]> {
  const file = join(out, siteFile);
  return inTemporaryFolder(async (folder) => {
    const diagnostics: Diagnostic[] = [];
    for (const site of sites) {
      const addition = await additionTo(file, site, folder);
      const message = `This file is yours, and is left as it is. ${addition}`;
      if (addition) diagnostics.push(warning({ code: 'site-lacks', message, place: { file } }));
    }
    return diagnostics;
  });
}
