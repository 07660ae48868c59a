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
  .topic('Reading the output', [
    'Each line gives a place, a severity, a code in brackets and a message. ' +
      '`benchsmith explain CODE` says more about the code.',
    'Messages with one cause share a line, which ends with a count such as `(27 allocations, such as dsr1-tp8; 3 ' +
      'places)`. `--verbose`, `--json` and `--github` show every message.',
    '`check` also shows the notes and waived warnings that `generate` leaves out.',
    'Only errors make the exit status 1.',
  ])
  .action(async (options: CheckOptions) => (await import('../inspect/check.js')).check(options));
