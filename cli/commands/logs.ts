import { outOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('logs')
  .description("print a job's log, or that of one of its processes")
  .argument('[job]', 'a job id, or an allocation name for its latest job (default: the latest job)')
  .argument('[process]', "a process's name, or a part of it, such as decode")
  .addOption(outOption())
  .option('-f, --follow', 'keep printing until the job ends')
  .action(async (job: string | undefined, part: string | undefined, options: { out: string; follow?: boolean }) =>
    (await import('../jobs/logs.js')).showLogs(job, part, options),
  );
