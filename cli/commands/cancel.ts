import { outOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('cancel')
  .description("cancel this project's queued or running jobs; their logs and finished points are kept")
  .argument('<job...>', "job ids, allocation names or patterns; '*' for all")
  .addOption(outOption())
  .topic('What is cancelled', [
    'Cancelling a run, such as `4211.2`, leaves its servers up. Cancel the job, `4211`, to release them.',
    "Slurm reuses job ids, so `cancel` also checks the job's name or script. " +
      'It does not cancel another job that has the same id.',
  ])
  .action(async (wanted: string[], options: { out: string }) =>
    (await import('../jobs/cancel.js')).cancel(wanted, options),
  );
