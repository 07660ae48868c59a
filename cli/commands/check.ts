import { Command, Option } from 'commander';
import type { CheckOptions } from '../inspect/check.js';
import { outOption, recipesOption, verboseOption } from '../options.js';

export default new Command('check')
  .description('show every error, warning and note in the recipes')
  .addOption(recipesOption())
  .addOption(outOption())
  .addOption(verboseOption())
  .option('--json', 'print every message as a JSON array')
  .addOption(new Option('--github', 'print every message as a GitHub Actions annotation').conflicts('json'))
  .action(async (options: CheckOptions) => (await import('../inspect/check.js')).check(options));
