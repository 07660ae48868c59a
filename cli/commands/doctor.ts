import { recipesOption } from '../options.js';
import type { DoctorOptions } from '../setup/doctor.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('doctor')
  .description('say what this machine or cluster lacks, and how to get it')
  .option('--cluster <name>', "also compare this cluster's profile with the login node that this runs on")
  .addOption(recipesOption())
  .topic('What is checked', [
    '`doctor` looks for Node.js, ShellCheck, git and Slurm. Without Slurm, it looks for `aiperf`, which `run --url` needs. ' +
      'It also lists each `FILL-IN` that is left in your cluster profiles.',
    "With `--cluster`, it also checks the profile's partition, GPUs per node, architecture, container runtime and " +
      'paths. It looks for Python, `sacct` and srtctl too.',
    'A row marked `MISSING` makes the exit status 1. A row marked `absent` does not, since you may not need it.',
  ])
  .action(async (options: DoctorOptions) => (await import('../setup/doctor.js')).doctor(options));
