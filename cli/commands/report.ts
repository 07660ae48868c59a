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
  .topic('The page', [
    'The page is one file that opens offline. ' +
      'It lists failures first, and then has charts and tables for each model and workload.',
    'The page holds every setting of the runs, so check it before you share it. A value is hidden only if it has ' +
      '16 characters or more and its name ends in `TOKEN`, `SECRET`, `PASSWORD` or `_KEY`.',
    'With more than 8 benchmarks, a chart first shows only those on the frontier, 40 at most. ' +
      'To see another in colour, filter by its name.',
    'The charts, the frontier and the tables of results follow the filters. The totals at the top do not.',
    '"Best for each SLO" picks among the points that passed, and interpolates nothing. ' +
      '"Lead" is the margin over the next best benchmark, and a small one may be noise.',
    '`--svg` writes the charts as the page first shows them. To save a filtered chart, use its button on the page.',
  ])
  .topic('Against a baseline', [
    'Two points are compared if they have the same model and workload, and agree in precision, hardware, ' +
      'engine, speculation and topology. Their images and flags may differ.',
    "A benchmark is compared with the baseline's benchmark of the same name. " +
      'If there is none, the one with the nearest settings is used.',
    "The baseline counts with each point's last pass, as with `collect --keep-passes`. " +
      'A repeated point counts with its medians.',
    '"At equal conc" compares throughput at the same concurrency. "At equal tok/s/user" compares it with the ' +
      "baseline's frontier, which is interpolated linearly and never extended.",
  ])
  .topic('What fails', [
    'Without `--max-regression`, `report` exits 0 even if points failed.',
    'With it, a point fails if its throughput or interactivity fell by more than the limit at the same ' +
      'concurrency. If the baseline lacks that concurrency, the change at equal tok/s/user decides.',
    'With it, `report` also exits 1 on everything that `collect` fails, and if nothing could be compared.',
    'It also exits 1 if a benchmark that passed in the baseline has no current run. ' +
      'A renamed benchmark counts as run, and a single concurrency that was left out only gets a note.',
    'Noise alone can exceed a fixed limit. Use `compare` to tell a change from noise.',
  ])
  .action(async (paths: string[], options: ReportOptions, command: Subcommand) => {
    if (options.maxRegression !== undefined && !options.baseline)
      command.error('error: --max-regression needs --baseline');
    await (await import('../results/report.js')).reportCommand(paths, options);
  });
