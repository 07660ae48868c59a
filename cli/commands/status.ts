import { outOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('status')
  .description("show the state of this project's jobs")
  .argument('[job...]', 'job ids, allocation names or patterns (default: live jobs and the latest of each allocation)')
  .addOption(outOption())
  .option('--json', 'print a JSON array in place of the table')
  .action(async (wanted: string[], options: { out: string; json?: boolean }) =>
    (await import('../jobs/status.js')).showStatus(wanted, options),
  );
