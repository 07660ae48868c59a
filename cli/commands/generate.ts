import { Option } from 'commander';
import type { GenerateOptions } from '../generate/generate.js';
import { projectCommand, verboseOption } from '../options.js';

export default projectCommand('generate')
  .description('type-check and check the recipes, then write their sbatch scripts and srt-slurm recipes')
  .option('--check', 'write nothing, and fail if the generated files are out of date, naming them')
  .option('--keep-going', 'write the sound benchmarks, remove the files of those with errors, and exit 1')
  .addOption(
    new Option('--watch', 'generate again whenever a file under the recipes folder is saved').conflicts('check'),
  )
  .option('--no-cache', 'repeat every check, even of files that have not changed')
  .addOption(verboseOption())
  .action(async (options: GenerateOptions & { watch?: boolean }) => {
    if (options.watch) return (await import('../generate/watch.js')).watch(options);
    const { generateIfNeeded } = await import('../generate/last-run.js');
    if (!(await generateIfNeeded(options))) process.exitCode = 1;
  });
