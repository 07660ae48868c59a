import { outOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('logs')
  .description("print a job's log, or that of one of its processes")
  .argument('[job]', 'a job id, or an allocation name for its latest job (default: the latest job)')
  .argument('[process]', "a process's name, or a part of it, such as decode")
  .addOption(outOption())
  .option('-f, --follow', 'keep printing until the job ends')
  .topic('Logs', [
    "A process's log is `logs/PROCESS.out` in the run folder. " +
      'If the part that you give fits several processes, `logs` lists them.',
    '`-f` also waits for a log that does not exist yet.',
    'If a job was cancelled because its canary or its preparation failed, `logs` prints that cause.',
  ])
  .action(async (job: string | undefined, part: string | undefined, options: { out: string; follow?: boolean }) =>
    (await import('../jobs/logs.js')).showLogs(job, part, options),
  );
