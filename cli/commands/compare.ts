import { type Command, Option } from 'commander';
import { projectCommand } from '../options.js';
import type { CompareOptions } from '../results/compare.js';

export default projectCommand('compare')
  .description('say which settings differ between two sets of runs, and which points changed by more than their noise')
  .usage('[options] A B\n       benchsmith compare [options] A... --to B...')
  .argument('<run...>', 'the baseline A, then B: run folders, or folders above them')
  .option('--to <run...>', 'the folders of B, where a side has several')
  .option('--by-name', 'pair benchmarks only by name, and do not fail if A lacks one')
  .addOption(
    new Option('--format <format>', 'how to print the comparison; json gives changes as fractions')
      .choices(['text', 'markdown', 'json'])
      .default('text'),
  )
  .topic('Verdicts', [
    '`worse` or `better`: throughput or interactivity changed, and a rerun or repeats confirmed it. ' +
      'If one rose and the other fell, the verdict is `worse`.',
    '`unsure`: a change was seen only once. Even a large change needs confirming, since one bad run can cause it.',
    '`same`: nothing changed, or the rerun did not confirm the change.',
    "`failed`: the point's newest attempt in B failed or left no result.",
    '`only in A` or `only in B`: the other side has no passed result to pair it with.',
    '`incomparable`: the two sides measure different things, such as other prompt lengths. ' +
      'The reason names the settings.',
    '`compare` exits 1 if a point is `worse`, if `collect` would fail B, or if nothing could be compared. ' +
      'An `unsure` point does not fail it. With `--by-name`, having nothing to compare is no failure either.',
    'TTFT and eval scores are not compared. ' +
      "A search's probes get verdicts like other points, but its answer is only shown.",
    '`--format json` gives `settings`, `points`, `searches` and `reruns`.',
  ])
  .topic('Which points are paired', [
    "If one side's folder is inside the other's, the outer folder stands for the rest of its runs. " +
      'So `compare runs runs/13-tuned` compares job 13 with all the others.',
    'Points are paired at the same concurrency, model and workload.',
    "A benchmark of B is paired with A's benchmark of the same name. " +
      "If there is none, it is paired with A's only benchmark, unless B has that one too.",
    'Otherwise it is paired with the benchmark that has the nearest settings, among those with the same ' +
      'hardware, engine, precision, speculation and topology.',
    'If a pair differs in topology, engine or hardware, the same concurrency loads each GPU differently. ' +
      'The table then adds the change in throughput at equal tok/s/user, which gets no verdict.',
  ])
  .topic('Telling a change from noise', [
    "A job's value is the median of its repeats. " +
      "A's value is the median of its last five jobs, and B's last three jobs are each compared with it.",
    'A point is `unsure` if a job of B is more than 2% below A, or more than 2.75% above it.',
    'The next job settles the point. It confirms the change if it is more than 2.75% from A in the same ' +
      'direction, and otherwise the point is `same`.',
    'Repeats within one job miss the noise between server starts. ' +
      'They confirm a change only if all are beyond 2.75% and their median is beyond 4%.',
    'With three or more measurements in A, their noise is shown after `±` and replaces any smaller limit above. ' +
      'It is the distance from their median to the nearer of the highest and the lowest.',
    'A single job in A may have been lucky, and no rerun of B can show that. ' +
      'Give A three jobs where the answer matters.',
  ])
  .topic('The rerun', [
    '`compare` prints a command that runs only the unsure points again. Run it, and then repeat the comparison.',
    "The command keeps the job's `--set`, `--agentx-fast`, `--require-power` and `--via`. It also gets the " +
      '`--recipes`, `--out` and `--srt-layout` that you give here, which `compare` itself does not use.',
    'The command picks the points with a pattern such as `NAME@8k1k:4,8`. `benchsmith submit --help` explains those.',
    '`compare` finds a rerun that lies in the same folder as the run that it repeats. ' +
      'Otherwise name it too: `compare A --to B RERUN`.',
    'For a result of `run --on` or `run --url`, the command uses the same servers, so they must still be up. ' +
      'Such a rerun settles the point, but misses the noise between server starts.',
  ])
  .action(async (paths: string[], options: CompareOptions & { to?: string[] }, command: Command) => {
    if (!options.to && paths.length !== 2)
      command.error('error: name two folders, A and B. For several on a side, write A... --to B...');
    const [a, b] = options.to ? [paths, options.to] : [paths.slice(0, 1), paths.slice(1)];
    if (!(await (await import('../results/compare.js')).compareCommand(a, b, options))) process.exitCode = 1;
  });
