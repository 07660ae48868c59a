import { Option } from 'commander';
import type { CheckOptions } from '../inspect/check.js';
import { outOption, recipesOption, verboseOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('check')
  .description('show every error, warning and note in the recipes')
  .addOption(recipesOption())
  .addOption(outOption())
  .addOption(verboseOption())
  .option('--json', 'print every message as a JSON array')
  .addOption(new Option('--github', 'print every message as a GitHub Actions annotation').conflicts('json'))
  .action(async (options: CheckOptions) => (await import('../inspect/check.js')).check(options));
