import type { InitOptions } from '../setup/init.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('init')
  .description('make a project with an example recipe, a cluster profile and a pull-request workflow')
  .argument('<dir>', "the project's folder; files already there are kept")
  .option('--from-slurm', "draft the cluster profile from this login node's Slurm")
  .option('--partition <name>', "the partition to describe (default: Slurm's default, or else the first with GPUs)")
  .topic('Files', [
    '`recipes/_site.ts` describes your cluster. Check it first.',
    '`recipes/example.ts` is an SGLang sweep on one GPU.',
    '`recipes/ci.ts` and `.github/` hold the workflow that checks pull requests.',
    '`tsconfig.json` gives your editor the types, and completion of flags.',
    '`init` never replaces a file. It only adds what is missing to `package.json`, `.gitignore` and ' +
      '`.gitattributes`, so run it again after you upgrade benchsmith.',
  ])
  .topic('Installing', [
    'Install benchsmith from its own tarball, which `npm pack` makes, or from its git URL. ' +
      "Any package of this name on the npm registry is someone else's.",
    'If `package.json` does not list benchsmith yet, `init` adds the copy that you are running.',
  ])
  .topic('Drafting from Slurm', [
    '`--from-slurm` asks `sinfo` and `scontrol`, and takes the first node of the partition to stand for all of them.',
    'If Slurm does not give the GPU type or the architecture, the profile lists that guess under `unsourced`.',
  ])
  .action(async (folder: string, options: InitOptions) => (await import('../setup/init.js')).init(folder, options));
