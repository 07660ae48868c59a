import { InvalidArgumentError, Option } from 'commander';
import type { SubmitOptions } from '../jobs/submit.js';
import { choosingCommand, count, duration, rerunOption } from '../options.js';

function oneLine(value: string): string {
  if (/^\P{Cc}+$/u.test(value)) return value;
  throw new InvalidArgumentError('Give one line of text.');
}

function margin(value: string): number {
  if (/^\d{1,4}(\.\d+)?%?$/.test(value)) return parseFloat(value);
  throw new InvalidArgumentError('Give a margin in percent, such as 50%. Patterns go before --fit-time.');
}

function gpuHours(value: string): number {
  if (/^(\d{1,9}(\.\d+)?|\.\d+)$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a number of GPU-hours, such as 500.');
}

export default choosingCommand('submit')
  .description('submit snapshots of the generated allocations to Slurm, and print their run folders')
  .argument('[pattern...]', "allocations, benchmarks or recipe files, such as 'dsv4-*' or 'mi355x/*' (default: all)")
  .option('--dry-run', 'show the nodes, the GPU-hour ceiling and any estimate, and submit nothing')
  .option('--fit-time [margin]', 'fit each time limit to its estimate, with this margin (default: 50%)', margin)
  .option('--budget <gpu-hours>', 'submit nothing if the jobs are expected to cost more than this', gpuHours)
  .option('--wait', 'show progress until every job ends, and fail unless all pass')
  .option('--max-jobs <n>', 'keep at most this many of the jobs queued or running', count)
  .option('--canary', 'make jobs that share a risk wait until the cheapest of them has passed its first point')
  .addOption(
    new Option('--retry', 'wait, and send a job that a node failed once more, without that node').implies({
      wait: true,
    }),
  )
  .addOption(
    new Option('--via <program>', 'submit the sbatch scripts, or have srtctl apply the srt-slurm recipes')
      .choices(['sbatch', 'srtctl'])
      .default('sbatch'),
  )
  .option('--resume', 'run only the points that have no passed result for the same settings')
  .option('--prepare', 'fetch and check without GPUs first, and make the jobs wait for that')
  .addOption(rerunOption())
  .option('--job-name <name>', "Slurm's name for the jobs (default: each allocation's)", oneLine)
  .option('--hold-on-failure <time>', 'keep the servers of a failed stage up for this long, such as 20m', duration)
  .action(async (patterns: string[], options: SubmitOptions) => {
    const { submit } = await import('../jobs/submit.js');
    if (!(await submit(patterns, options))) process.exitCode = 1;
  });
