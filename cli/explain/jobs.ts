import type { Topic } from '../../dsl/explanation.js';

export const jobs: Topic = {
  title: 'Running jobs',
  codes: {
    stale: {
      severity: 'error',
      cause: 'The generated files do not match the recipes, so nothing was submitted.',
      example: 'A recipe was edited after the last `generate`.',
      remedy: 'Run `benchsmith generate`, review the change, and submit again.',
    },
    'site-incomplete': {
      severity: 'error',
      cause: "The cluster's profile lacks something, so the jobs would fail or would download a model unasked.",
      example: 'A value in `_site.ts` still holds `FILL-IN`.',
      remedy: 'Fill in each field that the message lists.',
      see: 'reference/commands.md#import-the-site-file',
    },
    'several-clusters': {
      severity: 'error',
      cause: 'The chosen allocations are for several clusters, but jobs go to the cluster that you are on.',
      example: '`benchsmith submit` is run with no pattern, in a project for two clusters.',
      remedy: "Choose one cluster, with a pattern such as `'h200/*'`.",
    },
    'over-budget': {
      severity: 'error',
      cause: 'The jobs are expected to cost more GPU-hours than `--budget` allows, so nothing was submitted.',
      example: '`--budget 10` is given for a sweep of 50 GPU-hours.',
      remedy: 'Choose fewer allocations, or raise the budget. The message lists the dearest.',
      see: 'reference/commands.md#submit-time-limits-and-budgets',
    },
    'missing-input': {
      severity: 'error',
      cause: 'A job needs a file that is missing or empty.',
      example: 'A setup script or a trace file was moved.',
      remedy: 'Put the file there, or correct its path in the recipe.',
    },
    'missing-program': {
      severity: 'error',
      cause: 'A program that the command needs is not on the `PATH`.',
      example: '`benchsmith submit` is run on a laptop, which has no `sbatch`.',
      remedy:
        "Run Slurm's commands on a login node. Install other programs as the message says. " +
        '`benchsmith doctor` lists what is missing.',
    },
    unsupported: {
      severity: 'error',
      cause: 'This way of running cannot do what the allocation or an option asks for.',
      example: '`--canary` is used with `--via srtctl`.',
      remedy: 'Leave out one of the options, or run it in the way that the message names.',
    },
    refused: {
      severity: 'error',
      cause: 'Slurm or srtctl answered with an error. The message quotes it.',
      example: "The cluster's profile names a partition or an account that Slurm does not have.",
      remedy:
        'Mend what the answer names. If the message says that Slurm may have taken the job, ' +
        'look at `benchsmith status` before you submit again.',
    },
    'no-job-id': {
      severity: 'error',
      cause: '`sbatch` or `srtctl` reported success, but its answer names no job.',
      example: "A site's wrapper around `sbatch` prints text of its own in place of the id.",
      remedy: 'Look for the job with `benchsmith status`. If it is not there, run the same command with `--resume`.',
    },
    stranded: {
      severity: 'error',
      cause: 'One job was not submitted, since it could never have started.',
      example:
        'The canary or the preparation that it was to wait for has failed. ' +
        'Or Slurm refuses a retry without the failed node.',
      remedy: 'Mend the cause that the message gives, and submit again with `--resume`.',
      see: 'reference/commands.md#submit-canaries',
    },
    'not-a-rerun': {
      severity: 'error',
      cause:
        '`--rerun-of` insists on the settings of the earlier runs, and an allocation now has others. ' +
        'Nothing was run.',
      example: 'A flag was changed in the recipe since those runs.',
      remedy: 'Restore the recipe, and give the same `--set` and `--agentx-fast` as then.',
      see: 'reference/commands.md#compare-the-rerun',
    },
    'no-such-job': {
      severity: 'error',
      cause: 'No job of this project matches the id, name or pattern.',
      example: '`benchsmith logs` is run before anything was submitted.',
      remedy: 'Find the job with `benchsmith status`.',
    },
    'no-such-log': {
      severity: 'error',
      cause: 'The job has no log of that name, or the name fits several.',
      example: '`benchsmith logs JOB decode` is run before the decode workers have started.',
      remedy: 'Choose a name from the message. Add `-f` to wait for a log that is yet to come.',
    },
    'several-servers': {
      severity: 'error',
      cause: '`serve` holds one deployment, and the chosen allocations need different servers.',
      example: 'One pattern matches both a tp4 and a tp8 benchmark.',
      remedy: 'Name one of the allocations.',
      see: 'reference/commands.md#serve-the-job',
    },
    'not-held': {
      severity: 'error',
      cause: 'The job holds no servers. It has ended, or was never meant to hold them.',
      example: '`run --on` names a job whose idle time has run out.',
      remedy: 'Start the servers again with `benchsmith serve`.',
      see: 'reference/commands.md#serve-the-job',
    },
    'several-jobs': {
      severity: 'error',
      cause: 'The word given to `--on` matches several jobs that hold servers.',
      example: 'The same allocation is served twice.',
      remedy: "Give `--on` one job's id.",
    },
    'other-servers': {
      severity: 'error',
      cause: 'The allocation needs other servers than those that the job holds. The message lists the differences.',
      example: "`run --on` is given a `--set` that changes a server's flag.",
      remedy: 'Start servers for it with `benchsmith serve NAME`.',
      see: 'reference/commands.md#run-on-held-servers',
    },
    'other-version': {
      severity: 'error',
      cause: 'Another version of benchsmith started the job that holds the servers.',
      example: 'benchsmith was upgraded after `serve`.',
      remedy: 'Use that version, or cancel the job and serve again.',
    },
    'no-server': {
      severity: 'error',
      cause: 'Nothing answers at the address given to `--url`, or what answers lists no model.',
      example: 'The server is still loading its weights.',
      remedy: 'Give the address of an OpenAI-compatible server that has loaded, and that asks for no key.',
      see: 'reference/commands.md#run-on-your-own-server',
    },
  },
};
