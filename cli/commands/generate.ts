import { Option } from 'commander';
import type { GenerateOptions } from '../generate/generate.js';
import { projectCommand, verboseOption } from '../options.js';

export default projectCommand('generate')
  .description('type-check and check the recipes, then write their sbatch scripts and srt-slurm recipes')
  .option('--check', 'write nothing, and fail if the generated files are out of date')
  .option('--keep-going', 'write the sound benchmarks even though others have errors')
  .addOption(new Option('--watch', 'generate again whenever a recipe is saved').conflicts('check'))
  .option('--no-cache', 'repeat every check')
  .addOption(verboseOption())
  .action(async (options: GenerateOptions & { watch?: boolean }) => {
    if (options.watch) return (await import('../generate/watch.js')).watch(options);
    const { generateIfNeeded } = await import('../generate/last-run.js');
    if (!(await generateIfNeeded(options))) process.exitCode = 1;
  });
