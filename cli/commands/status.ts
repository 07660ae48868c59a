import { outOption } from '../options.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('status')
  .description("show the state of this project's jobs")
  .argument('[job...]', 'job ids, allocation names or patterns (default: live jobs and the latest of each allocation)')
  .addOption(outOption())
  .option('--json', 'print a JSON array in place of the table')
  .topic('Jobs', [
    "`status`, `logs` and `cancel` take a job's id, an allocation's name, a glob over names, or a run folder. " +
      'They read no recipes.',
    'They know the jobs of `submit`, `serve`, `prepare` and plain `sbatch`, and the runs of `run`.',
    "`--json` adds each job's folder, points and failure. " +
      'Held servers appear under `hold`, with `endpoint`, `secondsLeft`, and either `idleSecondsLeft` or the `run` ' +
      'in progress.',
  ])
  .topic('States', [
    '`pending`, `running`: the detail says why the job waits, which phase it is in, or where it holds its servers ' +
      'and for how long.',
    '`passed`: the job says that it passed, and Slurm does not disagree. ' +
      'Under srtctl, the job exited 0 and its client reported every point as passed.',
    '`failed`: the detail gives the cause, and names the node if that was at fault.',
    '`cancelled`, `timeout`: the job was stopped, by a cancel or by its time limit.',
    '`unknown`: neither the job nor Slurm has a verdict. ' +
      'On a cluster without `sacct`, a job that was killed outright becomes `unknown` once Slurm forgets it.',
  ])
  .action(async (wanted: string[], options: { out: string; json?: boolean }) =>
    (await import('../jobs/status.js')).showStatus(wanted, options),
  );
