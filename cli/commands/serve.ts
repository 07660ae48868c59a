import { Option } from 'commander';
import type { ServeOptions } from '../jobs/holding/serve.js';
import { duration, projectCommand, setOption } from '../options.js';

const time = (flags: string, meaning: string, usual: string): Option =>
  new Option(flags, meaning).argParser(duration).default(duration(usual), usual);

export default projectCommand('serve')
  .description("start an allocation's servers, print their endpoint, and hold them for `run --on`")
  .argument('<pattern...>', 'an allocation, or several that the same servers can run')
  .addOption(time('--for <time>', 'how long to hold them once they are ready, such as 90m or 1h30m', '2h'))
  .addOption(time('--idle <time>', 'end sooner if they get no request for this long', '30m'))
  .addOption(setOption())
  .topic('The job', [
    '`serve` submits a job that starts the servers and measures nothing. ' +
      'It returns once they are ready, or gives the cause and exits 1. ' +
      'Ctrl-C leaves the job running, and `cancel` ends it.',
    'Patterns and `--set` work as for `submit`. If you choose several allocations, their servers may differ only ' +
      'in context. The job takes the name and the context of the widest.',
    'A `run` counts as use, and restarts the idle time. ' +
      'So does a request of your own, if the workers have request counters.',
    "The job's time limit is `readySeconds`, plus `--for`, plus 5 minutes.",
    'The job passes when its time or its idle time runs out, and fails if a server dies. ' +
      '`collect` and `--resume` ignore it.',
    '`status` shows the endpoint and the time left.',
  ])
  .topic('Holding after a failure', [
    "`submit --hold-on-failure 20m` holds a job's servers in the same way if a stage fails while they all still " +
      'run. It cannot be used with `--via srtctl`.',
    '`status` shows the cause. `run NAME --on JOB --resume` runs only what has not passed.',
    'The job still ends as `failed` with that cause, even if you cancel it.',
    "The job's time limit is not raised, and ends the hold if it comes first. `submit --wait` waits for the hold too.",
  ])
  .action(async (patterns: string[], options: ServeOptions) =>
    (await import('../jobs/holding/serve.js')).serve(patterns, options),
  );
