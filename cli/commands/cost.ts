import { Option } from 'commander';
import { outOption } from '../options.js';
import type { CostOptions } from '../results/cost.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('cost')
  .description('show where the GPU-hours of jobs went, and how to waste fewer')
  .argument('[run...]', "run folders of sbatch scripts or srtctl, or folders above them (default: the project's)")
  .addOption(
    new Option('--format <format>', 'how to print it').choices(['text', 'markdown', 'csv', 'json']).default('text'),
  )
  .addOption(outOption())
  .topic('What is counted', [
    'A job pays for every GPU of its nodes, used or not. ' +
      'A job that shares its nodes and asks for fewer GPUs pays for those.',
    "A job is counted from its first status to its last, without Slurm's prolog and epilog. " +
      'Under srtctl, the first and last dated lines of its log are used.',
    'A job that is running, or was killed outright, is counted until it last wrote to its folder. ' +
      'Copy such a folder with its times, as `rsync -a` does.',
    'A run on held servers counts under its own benchmark, and not again under the job that held them.',
    '`run --url`, and jobs on a cluster without GPUs, cost time but no GPU-hours. ' +
      'If no job held a GPU, the shares are of time.',
    'A job that failed before any point passed is waste from start to end. ' +
      'So is a job whose points were all replaced.',
    '`cost` needs no Slurm. It exits 1 only if it finds no run, or cannot read a folder.',
  ])
  .topic('What the time was spent on', [
    '`sound points`: the measurement itself, in each point or eval that `collect` passes and uses.',
    "`warm-up and client`: the rest of a stage, such as starting the client, draining, warm-up and a search's " +
      'overloaded probes.',
    '`replaced points`: points that passed, but that a later job among those given measured again.',
    '`failed points`: points that failed, were cut short, or are rejected by `collect`.',
    '`compiling`: measurements that were thrown away because the workers compiled kernels during them.',
    '`profiles`, `custom workloads`: stages that `collect` takes no figures from.',
    '`preparing`: the jobs of `prepare`, which hold no GPU.',
    '`fetching`: importing images, downloading weights and installing packages while GPUs are held.',
    '`start-up`, `teardown`: checking the nodes, loading the servers and stopping them.',
    '`idle servers`: held servers with no run on them. Requests that you send yourself count as idle.',
    '`unknown`: time that the folder does not explain, such as a point in progress.',
  ])
  .topic('Formats', [
    '`csv` has a row for each job, phase and use, with its `outcome`, `waste`, `gpus`, `seconds` and `gpuHours`.',
    '`json` has `total`, `sound`, `byUse`, `byPhase`, `byBenchmark`, `byOutcome`, `wastes`, `notes`, and those ' +
      'rows as `items`. Shares are from 0 to 1.',
  ])
  .topic('Estimates', [
    "`submit` and `diff` estimate a job's time from earlier runs of the same model on the same cluster, in " +
      '`paths.runs`. Time in the queue is not estimated. Runs under srtctl and of `run --url` are not used.',
    'Each stage rests on runs of the same measurement if there are any. ' +
      'Otherwise it rests on the runs that differ in the fewest settings, such as flags, image, layout, engine, a ' +
      "replay's duration or an eval's limit.",
    'Runs with other sequence lengths give no estimate. A job has an estimate only if all its stages have one.',
    'The time of the start-up, and of each point, is the median of the newest five that succeeded. ' +
      'Other concurrencies are interpolated.',
    'An estimate is marked `extrapolated` if a point lies outside the measured concurrencies, or if a search or a ' +
      'profile has not run before.',
    '`diff --json` has the figures under `estimate`: `seconds`, `gpuHours`, the `allocations`, and those that are ' +
      '`unknown`.',
  ])
  .action(async (paths: string[], options: CostOptions) =>
    (await import('../results/cost.js')).costCommand(paths, options),
  );
