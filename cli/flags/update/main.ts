// Adds releases to the catalogues in dsl/flags/data/ and rewrites the typings: npm run update-flags -- sglang 0.5.18 0.5.19
// It needs Python 3.10 or later, and pip. Each wheel is parsed, and never installed or run.
// Dynamo has three catalogues: dynamo-frontend, dynamo-sglang and dynamo-vllm. After adding a release of Dynamo or of an
// engine, compare what Dynamo imports with the table in dsl/frontends/dynamo/engine-imports.ts. Then run `npm run docs`.
import { readFileSync } from 'node:fs';
import { Argument, Command } from 'commander';
import { catalogueText, type Package } from '../../../dsl/flags/catalogue.js';
import { type History, historyFile } from '../../../dsl/flags/history.js';
import { packagePath } from '../../../dsl/package-path.js';
import { replaceFile } from '../../replace-files.js';
import { withRelease } from './history.js';
import { extractors, releaseOf } from './packages.js';
import { typingsFile, typingsOf } from './typings.js';
import { readRelease } from './wheel.js';

const read = (name: Package): History => JSON.parse(readFileSync(historyFile(name), 'utf8')) as History;

const program = new Command('update-flags')
  .addArgument(new Argument('<package>').choices(Object.keys(extractors)))
  .argument('<releases...>', 'versions as pip knows them');

await program
  .action(async (name: Package, releases: string[]) => {
    for (const release of releases) {
      const found = releaseOf(name, await readRelease(extractors[name], release));
      const { flags, fields, variables } = found;
      // Flags come and go by the dozen. Losing half of them means that the package declares them in a new way.
      const history = read(name);
      const before = history.flags.filter(({ to }) => !to).length;
      if (flags.length <= before / 2) {
        program.error(
          `${name} ${release} gave ${flags.length} flags, against ${before}. Mend cli/flags/update/packages.ts.`,
        );
      }
      replaceFile(historyFile(name), catalogueText(withRelease(history, release, found)));
      replaceFile(packagePath(typingsFile), await typingsOf({ sglang: read('sglang'), vllm: read('vllm') }));
      console.error(
        `${name} ${release}: ${flags.length} flags, ${fields.length} fields, ${variables.length} variables`,
      );
    }
  })
  .parseAsync();
