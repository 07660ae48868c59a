import { outOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('cancel')
  .description("cancel this project's queued or running jobs; their logs and finished points are kept")
  .argument('<job...>', "job ids, allocation names or patterns; '*' for all")
  .addOption(outOption())
  .action(async (wanted: string[], options: { out: string }) =>
    (await import('../jobs/cancel.js')).cancel(wanted, options),
  );
