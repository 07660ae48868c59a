import { Command } from 'commander';
import type { ExplainOptions } from '../inspect/explain.js';
import { recipesOption } from '../options.js';

export default new Command('explain')
  .description('show one allocation with every setting resolved')
  .argument('<name>', 'its name, or a part that only its name has')
  .addOption(recipesOption())
  .option('--json', 'as JSON')
  .action(async (name: string, options: ExplainOptions) =>
    (await import('../inspect/explain.js')).explain(name, options),
  );
