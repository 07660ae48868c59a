import { InvalidArgumentError, Option } from 'commander';
import type { SubmitOptions } from '../jobs/submit.js';
import { projectCommand } from '../options.js';

function count(value: string): number {
  if (/^\s*[1-9]\d{0,8}\s*$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

function oneLine(value: string): string {
  if (/^\P{Cc}+$/u.test(value)) return value;
  throw new InvalidArgumentError('Give one line of text.');
}

export default projectCommand('submit')
  .description('submit snapshots of the generated allocations to Slurm, and print their run folders')
  .argument('[pattern...]', "allocations, benchmarks or recipe files, such as 'dsv4-*' or 'mi355x/*' (default: all)")
  .option('--dry-run', 'show the nodes and the GPU-hour ceiling, and submit nothing')
  .option('--wait', 'show progress until every job ends, and fail unless all pass')
  .option('--max-jobs <n>', 'keep at most this many of the jobs queued or running', count)
  .addOption(new Option('--via <program>', 'what submits the jobs').choices(['sbatch', 'srtctl']).default('sbatch'))
  .option('--resume', 'run only the points that have no passed result for the same settings')
  .option('--job-name <name>', "Slurm's name for the jobs (default: each allocation's)", oneLine)
  .option('--eval-only', 'run only the evals')
  .option('--eval-limit <n>', 'score only this many samples of each lm-eval task', count)
  .option('--agentx-fast', 'replay traces in the fast mode')
  .option('--require-power', 'sample GPU power, and fail on invalid samples')
  .action(async (patterns: string[], options: SubmitOptions) => {
    const { submit } = await import('../jobs/submit.js');
    if (!(await submit(patterns, options))) process.exitCode = 1;
  });
