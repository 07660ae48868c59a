import { Command } from 'commander';
import { outOption, recipesOption, srtLayoutOption } from '../options.js';
import type { BumpOptions } from '../review/bump.js';

export default new Command('bump')
  .description('replace an image in the recipes, generate, and show what changed')
  .argument('<old>', 'the image in use, in full')
  .argument('<new>', 'the image to use instead')
  .addOption(recipesOption())
  .addOption(outOption())
  .addOption(srtLayoutOption())
  .action(async (old: string, next: string, options: BumpOptions) => {
    const { bump } = await import('../review/bump.js');
    if (!(await bump(old, next, options))) process.exitCode = 1;
  });
