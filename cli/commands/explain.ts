import type { ExplainOptions } from '../inspect/explain.js';
import { recipesOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('explain')
  .description("show a diagnostic's cause, example and remedy, or one allocation with every setting resolved")
  .argument('<name>', "a code such as gpu-fit, or an allocation's name or a unique part of it")
  .addOption(recipesOption())
  .option('--code', 'treat the name as a code, and read no recipes')
  .option('--json', 'print JSON in place of text')
  .topic('Names and codes', [
    "For an allocation, the output includes an estimate of each role's GPU memory, where the model's shape is known.",
    '`poolGib` is the likely size of the KV cache on one GPU, and `poolCeilingGib` is the most that it can be. ' +
      "`requestsPerWorker` is how many requests of `requestTokens` tokens fit in one worker's cache.",
    'A code can be explained in any folder, even one with no recipes.',
    'If a word is a code and also picks out one allocation, you get the allocation. Add `--code` to get the code.',
  ])
  .action(async (name: string, options: ExplainOptions) =>
    (await import('../inspect/explain.js')).explain(name, options),
  );
