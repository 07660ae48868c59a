import { projectCommand, type ProjectOptions } from '../options.js';

export default projectCommand('bump')
  .description('replace an image in the recipes, generate, and show what changed')
  .argument('<old>', 'the image in use, in full')
  .argument('<new>', 'the image to use instead')
  .action(async (old: string, next: string, options: ProjectOptions) => {
    const { bump } = await import('../review/bump.js');
    if (!(await bump(old, next, options))) process.exitCode = 1;
  });
