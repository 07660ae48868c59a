import { projectCommand, type ProjectOptions } from '../options.js';

export default projectCommand('bump')
  .description('replace an image in the recipes, generate, and show what changed')
  .argument('<old>', 'the image in use, in full')
  .argument('<new>', 'the image to use instead')
  .topic('Edits', [
    'Only the allocations that ran the old image change. ' +
      'If `bump` finds no edit that does exactly that, it writes nothing.',
    'Where a file under the recipes folder has the image as a string, `bump` replaces the string.',
    'Where the image comes from a built-in preset or an expression, `bump` adds an `.image()` call to the ' +
      'benchmarks that used it.',
    'If several added calls need the same image, it becomes a constant in `recipes/_images.ts`. ' +
      'The next bump then edits one line.',
    'Comments and line endings are kept. A file that was formatted with Prettier is formatted again.',
  ])
  .topic('After the edit', [
    '`bump` generates the files and prints the diff. ' +
      'Give `--recipes`, `--out` and `--srt-layout` as you give them to `generate`.',
    "It warns of each flag that the new engine release lacks. If it does not know the new image's flags, it says so.",
    'If generation fails, the edit stays for you to mend, the generated files are unchanged, and the exit status ' +
      'is 1.',
  ])
  .action(async (old: string, next: string, options: ProjectOptions) => {
    const { bump } = await import('../review/bump.js');
    if (!(await bump(old, next, options))) process.exitCode = 1;
  });
