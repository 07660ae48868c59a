import { recipesOption } from '../options.js';
import type { DoctorOptions } from '../setup/doctor.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('doctor')
  .description('say what this machine or cluster lacks, and how to get it')
  .option('--cluster <name>', "also compare this cluster's profile with the login node that this runs on")
  .addOption(recipesOption())
  .action(async (options: DoctorOptions) => (await import('../setup/doctor.js')).doctor(options));
