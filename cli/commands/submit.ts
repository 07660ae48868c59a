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
  .option('--canary', 'run the cheapest of similar jobs first, and the rest once it passes a point')
  .addOption(
    new Option('--retry', 'wait, and if a faulty node fails a job, resubmit it once elsewhere').implies({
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
  .topic('Choosing jobs', [
    'Run it on a login node, from a folder that the compute nodes share. `--dry-run` needs no Slurm.',
    "An allocation's exact name chooses it alone. Any other pattern is a glob over allocations, benchmarks, " +
      'config keys, `CLUSTER/NAME` and recipe files. All the chosen jobs must be for one cluster.',
    '`NAME@4,8` runs only those concurrencies, on unchanged servers. It keeps their repeats, and leaves out evals ' +
      'and profiles. For a search, they may be any within its bounds, and run as plain points.',
    '`NAME@8k1k:4,8` also picks the workload, for a job that has several. Spell it as `list` does.',
    'Nothing is submitted if the generated files no longer match the recipes.',
  ])
  .topic('Submitting', [
    "Each job's run folder goes to standard output as it is submitted: `runs/JOBID-NAME`, or `runs/JOBID` under " +
      'srtctl.',
    'Each job runs from a snapshot in `runs/.submitted/`, so later edits to the checkout cannot change it. ' +
      'That covers a `./` setup script or trace file, but not weights, data sets or mounted folders. ' +
      'You may delete a snapshot once its job has ended.',
    'With `--max-jobs`, the command stays until it has submitted the last job.',
    'If you press Ctrl-C, or Slurm refuses a job, the jobs already submitted go on. ' +
      'Add `--resume` to submit the rest.',
    "`--job-name` gives all the jobs one name in Slurm. `scancel --name` then finds them, such as a CI runner's " +
      'leftovers.',
    '`benchsmith prepare --help` explains `--prepare`, and `benchsmith serve --help` explains `--hold-on-failure`.',
  ])
  .topic('Resuming', [
    '`--resume` leaves out a point or eval if its newest attempt passed, or if a queued or running job will run ' +
      'it. Jobs from plain `sbatch` count too. `--wait` and `--max-jobs` include those unfinished jobs.',
    'You can raise the time limit, exclude a node or rename the benchmark, and then resume. ' +
      'After a renaming, `collect` still lists the failures under the old name.',
    "If you change a flag, an image, the partition or a `./` setup script's content, every point runs again. " +
      "If you change an eval's threshold or sample limit, that eval runs again.",
    'If a job failed although all its points passed, they all run again.',
    'With required power, a job checks its samples as it ends. ' +
      'If it is killed before then, or fails in any way under srtctl, all its points run again.',
    'A point whose work is "not proven", or has no verdict, counts as passed. ' +
      'If it ran vLLM over Mooncake behind vllm-router, it may have moved no KV cache. ' +
      'Submit such a point again without `--resume`.',
    'Several `submit --resume` commands can safely run at once.',
  ])
  .topic('One-off changes', [
    "Each `--set PATH=VALUE` acts as one more call at the end of the benchmark's chain, so derived flags follow " +
      'it. The result is checked as `generate` would check it. The checkout does not change.',
    'The benchmark keeps its name, and `collect` shows the results as a variant. ' +
      'Give the same `--set` again with `--resume`.',
    'A chosen allocation keeps its points and rounds, unless you set `conc` or `repeat`. ' +
      'New points can change its name: `submit x-c256 --set conc=64` submits `x`, which needs no suffix.',
    'With `shareServers()`, a setting reaches every workload that it applies to.',
    'A variable or text option gets exactly what you type. ' +
      "A flag's value is read as JSON if it is JSON, and as text otherwise. " +
      'A list is JSON, or items with commas between them.',
    'The value `undefined` removes a setting, as in `decode.flags.page-size=undefined`.',
    "Dots after a flag's name lead into its value if that is an object, and always on TensorRT-LLM: " +
      '`flags.kv_cache_config.dtype=fp8`. Otherwise they are part of the name.',
  ])
  .topic('Paths for --set', [
    '`conc`, `repeat`: the concurrencies, such as `4,8`, and the number of rounds. Setting `conc` replaces a search.',
    "`isl`, `osl`, `fixedSeq.*`, `agentic.*`: the workload's lengths and options.",
    "`search.conc`, `search.meet`: a search's bounds and objectives. " +
      'With one tier, you can set one objective: `search.meet.ttftMs.p99=500`.',
    '`eval.SUITE.*`: an option of an eval that the benchmark has, such as `eval.gsm8k.conc`.',
    '`profile.conc`, `profile.steps`: the options of `.profile()`. Setting either adds a profile.',
    '`flags.NAME`, `env.NAME`, `workers`: that setting on every role. ' +
      '`env.NAME` also changes a variable that `.jobEnv()` sets.',
    '`ROLE.flags.NAME`, `ROLE.env.NAME`, `ROLE.workers`, `ROLE.layout.*`, `ROLE.image`, `ROLE.nodes`, ' +
      '`ROLE.gpus`, `ROLE.hardware`, `ROLE.extraArgs`, `ROLE.kvEvents`: that setting on one role, which is ' +
      '`prefill`, `decode` or `agg`.',
    "`image`, `context`: as `.image()` and `.context()` do. A role's own image or context flag still wins.",
    '`frontend.*`, `client.*`, `slurm.*`, `speculation.*`, `offload.*`, `power.*`, `labels.*`, `services.NAME.*`, ' +
      '`engineOptions.NAME`, `srt.NAME`: one option of the matching call, such as `slurm.timeLimit`. ' +
      'Its other options stay.',
    '`transfer`, `spread`, `setupScript`, `jobEnv.NAME`, `waivers.CODE`: as the matching call does.',
    '`mounts.PATH`: the mount at that path in the container, as a JSON object with `host` and `container`.',
    '`secrets`: more variables to pass from your shell by name, as in `secrets=HF_TOKEN`.',
  ])
  .topic('Canaries', [
    'Jobs with the same images, model, engine, frontend and KV transfer tend to fail together. ' +
      "With `--canary`, the cheapest of them runs first, and the others wait in Slurm's queue. " +
      '`submit` can exit meanwhile.',
    'A throughput job counts as cheaper than an eval. After that the fewest GPUs decide, and then the shortest ' +
      'first point.',
    'The others are released once the canary passes a point. ' +
      'They are cancelled if it fails, times out or is cancelled before that. ' +
      'If a node or Slurm was at fault, or the canary was killed outright, the next cheapest takes its place.',
    'A canary finds what fails at start-up. Its first point is a light load, so it can miss running out of memory.',
    'Waiting jobs count toward `--max-jobs`. ' +
      'With `--resume`, a group needs no canary if an earlier job like it passed a point.',
    "The canary's job runs `scontrol update`. " +
      'If your site forbids that, the others wait for the whole canary, and any failure of it cancels them.',
  ])
  .topic('Retries', [
    'If a faulty node fails a job, `--retry` submits its missing points once more. ' +
      "A benchmark's own failure is never retried. Both run folders are printed, and the second try's verdict counts.",
    'The second try, and every job not yet submitted, excludes that node. ' +
      'If Slurm refuses one of them for that, `submit` goes on with the others and exits 1.',
    'With `--retry` or `--canary`, the jobs already in the queue are also kept off that node, if they fit elsewhere.',
  ])
  .topic('Time limits and budgets', [
    "The column GPU-hours is a ceiling: the job's GPUs until its time limit. " +
      '`benchsmith cost --help` explains the estimate beside it.',
    '`--fit-time` shortens limits, so that Slurm can backfill the jobs. ' +
      'The new limit is the estimate, plus the margin (at least 10 minutes), plus the worst delays of earlier runs, ' +
      'plus any `--hold-on-failure`.',
    '`--fit-time` never raises a limit. It keeps one whose estimate is extrapolated or rests on other settings, ' +
      'or whose last job timed out, and says why.',
    '`--budget` counts a job at its estimate, or at its ceiling if it has none. `--dry-run` gives the same verdict.',
    'The budget is checked once, before anything is submitted. ' +
      'It does not count retries or `--hold-on-failure`, and it does not stop a job that overruns. ' +
      'Add `--fit-time` to bound an overrun.',
  ])
  .topic('Slurm variables', [
    "`submit` drops your shell's `SBATCH_*`, `SLURM_*` and `SRUN_*` variables, since they would beat the script's " +
      'directives. It names those that it drops.',
    'Plain `sbatch` drops none. A job that lands in a partition which its script does not name fails at once.',
    '`SLURM_CONF`, `SLURM_CONF_SERVER`, `SLURM_JWT` and `SLURM_SACK_*` are always kept.',
    '`SBATCH_ACCOUNT`, `SBATCH_PARTITION`, `SBATCH_QOS`, `SBATCH_RESERVATION`, `SBATCH_WCKEY`, `SLURM_ACCOUNT`, ' +
      "`SLURM_PARTITION` and `SLURM_CLUSTERS` are kept if neither the cluster's profile nor the benchmark sets that " +
      'option.',
    "To keep any other `SLURM_*` or `SRUN_*` variable, name it in the cluster's `passEnv`.",
  ])
  .action(async (patterns: string[], options: SubmitOptions) => {
    const { submit } = await import('../jobs/submit.js');
    if (!(await submit(patterns, options))) process.exitCode = 1;
  });
