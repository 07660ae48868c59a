import { InvalidArgumentError, Option } from 'commander';
import type { ReportOptions } from '../results/report.js';
import { Subcommand } from '../subcommand.js';

function percentage(value: string): number {
  if (/^\d+(\.\d+)?%?$/.test(value) && parseFloat(value) <= 100) return parseFloat(value);
  throw new InvalidArgumentError('Give a percentage from 0 to 100, such as 3.');
}

export default new Subcommand('report')
  .description('write finished jobs up as one HTML page with charts')
  .argument('<run...>', 'run folders of sbatch scripts or srtctl, or folders above them')
  .option('--out <file>', 'the page to write', 'report.html')
  .option('--svg <dir>', 'also write the charts there as SVG')
  .option('--baseline <run...>', 'earlier runs to compare with')
  .option('--max-regression <percent>', 'fail when a point is further below its baseline than this', percentage)
  .addOption(
    new Option('--format <format>', 'how to print the comparison with the baseline')
      .choices(['text', 'markdown'])
      .default('text'),
  )
  .action(async (paths: string[], options: ReportOptions, command: Subcommand) => {
    if (options.maxRegression !== undefined && !options.baseline)
      command.error('error: --max-regression needs --baseline');
    await (await import('../results/report.js')).reportCommand(paths, options);
  });
