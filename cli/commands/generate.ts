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
  .topic('Recipe files', [
    'Every `.ts` or `.mts` file under the recipes folder is a recipe, except `*.d.ts` and `*.test.ts`.',
    'Files and folders whose names start with `_` or `.` are skipped. Keep shared code in a file such as `_site.ts`.',
    'A recipe must export at least one finished benchmark, a `defineCheck()` or `githubWorkflows()`. ' +
      'Exports may be nested in arrays and objects.',
    'Every recipe sees the types that `*.d.ts` files and `declare global` blocks in the folder declare.',
    'Recipes are programs, and benchsmith runs them. Generate only from recipes that you trust.',
  ])
  .topic('Output', [
    '`CLUSTER/NAME.sbatch` is a complete Slurm job. `CLUSTER/NAME.yaml` is the same job as an srt-slurm recipe, ' +
      "and `CLUSTER/srtslurm.yaml` is srtctl's cluster file.",
    '`runtime/` holds the scripts that all jobs share. ' +
      '`plan.json` records every setting, and `manifest.json` lists the files that benchsmith wrote.',
    'If only the script or only the srt-slurm recipe can honour a setting, you get that one and a note that names ' +
      'the setting. If neither can, that is an error.',
    'An srt-slurm recipe holds `STAGE_IDS` and `RECIPE_FINGERPRINT`, which change with its settings. ' +
      'They, and `BENCHMARK_AXES` after `.vary()`, tell `collect` what a run of srtctl measured.',
    'The same recipes give the same bytes on any machine.',
  ])
  .topic('Existing files', [
    'Nothing is written if ShellCheck finds a fault or the disk is full. ' +
      'The same goes for an error in a recipe, unless you give `--keep-going`.',
    'If you edited a generated file, it is generated again, and your version is kept beside it as `FILE.edited-HASH`.',
    'A file that is no longer generated is removed, unless you edited it.',
    'Files that benchsmith did not write are left alone. If one is in the way, nothing is written.',
    'Two runs at once take turns. ' +
      'If a run is killed, no file is left half-written, and the next run finishes the work.',
  ])
  .topic('ShellCheck', [
    'benchsmith uses the program that `BENCHSMITH_SHELLCHECK` names, or else `shellcheck` on the `PATH`. ' +
      'Failing that, the `shellcheck` npm package downloads one on first use.',
    'Without ShellCheck, `generate` warns and still writes the files, but `generate --check` fails.',
  ])
  .topic('Cache', [
    'Results are cached in `$XDG_CACHE_HOME/benchsmith/generate`, by default under `~/.cache`. ' +
      'You can delete that folder at any time.',
    'If no input, option, tool or generated file has changed since the last successful run, `generate` repeats ' +
      'its report without running the recipes. With `--check`, `--watch` or `--no-cache`, it always runs them.',
    'Recipes also run every time if one uses something whose changes benchsmith cannot see. Examples are ' +
      '`node:fs`, another package, a JavaScript file, `process`, `Date`, `console` and `Math.random()`.',
    'Under `--watch`, once you change a `.js` or `.mjs` file, every later round starts a new process and is slower.',
  ])
  .action(async (options: GenerateOptions & { watch?: boolean }) => {
    if (options.watch) return (await import('../generate/watch.js')).watch(options);
    const { generateIfNeeded } = await import('../generate/last-run.js');
    if (!(await generateIfNeeded(options))) process.exitCode = 1;
  });
