import { InvalidArgumentError, Option } from 'commander';
import type { SubmitOptions } from '../jobs/submit.js';
import { choosingCommand, count, duration, rerunOption } from '../options.js';

function oneLine(value: string): string {
  if (/^\P{Cc}+$/u.test(value)) return value;
  throw new InvalidArgumentError('Give one line of text.');
}

export default choosingCommand('submit')
  .description('submit snapshots of the generated allocations to Slurm, and print their run folders')
  .argument('[pattern...]', "allocations, benchmarks or recipe files, such as 'dsv4-*' or 'mi355x/*' (default: all)")
  .option('--dry-run', 'show the nodes and the GPU-hour ceiling, and submit nothing')
  .option('--wait', 'show progress until every job ends, and fail unless all pass')
  .option('--max-jobs <n>', 'keep at most this many of the jobs queued or running', count)
  .addOption(new Option('--via <program>', 'what submits the jobs').choices(['sbatch', 'srtctl']).default('sbatch'))
  .option('--resume', 'run only the points that have no passed result for the same settings')
  .addOption(rerunOption())
  .option('--job-name <name>', "Slurm's name for the jobs (default: each allocation's)", oneLine)
  .option('--hold-on-failure <time>', 'keep the servers of a failed stage up for this long, such as 20m', duration)
  .action(async (patterns: string[], options: SubmitOptions) => {
    const { submit } = await import('../jobs/submit.js');
    if (!(await submit(patterns, options))) process.exitCode = 1;
  });
