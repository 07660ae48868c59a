import type { ExplainOptions } from '../inspect/explain.js';
import { recipesOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('explain')
  .description("show a diagnostic's cause, example and remedy, or one allocation with every setting resolved")
  .argument('<name>', "a code such as gpu-fit; or an allocation's name, or a part that only its name has")
  .addOption(recipesOption())
  .option('--code', "take the name as a code even if it is part of an allocation's, and read no recipes")
  .option('--json', 'print JSON in place of text')
  .topic('Names and codes', [
    "For an allocation, the output includes an estimate of each role's GPU memory, where the model's shape is known.",
    'A code can be explained in any folder, even one with no recipes.',
    'If a word is a code and also picks out one allocation, you get the allocation. Add `--code` to get the code.',
  ])
  .action(async (name: string, options: ExplainOptions) =>
    (await import('../inspect/explain.js')).explain(name, options),
  );
