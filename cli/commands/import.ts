import type { ImportCommandOptions } from '../import/import.js';
import { Subcommand } from '../subcommand.js';

export default new Subcommand('import')
  .description('turn srt-slurm recipes into TypeScript, and verify that it generates the same')
  .argument('<path...>', 'recipe files, folders of them, or FILE:SELECTOR for part of a bundle')
  .requiredOption(
    '--out <dir>',
    'the folder for the TypeScript: one module for each model, precision, cluster and engine',
  )
  .option(
    '--master <file>',
    'an InferenceX master config to take labels, settings and evals from; may be repeated',
    (file: string, files: string[] = []) => [...files, file],
  )
  .option('--only-named', 'leave out the recipes that no master entry names')
  .option(
    '--cluster <name>',
    "a built-in cluster to run on, or a name for a new one (default: the master's runner, else the recipe's GPU)",
  )
  .option(
    '--force',
    'overwrite modules that are already there; without this, a clash stops the import before it writes',
  )
  .topic('What it reads', [
    "Recipes may be in srt-slurm's 1.x layout or in schema 2, for SGLang, vLLM, TensorRT-LLM or ATOM. " +
      'A recipe that gives a role its own engine is refused.',
    'A bundle gives every `override_*` and `zip_override_*`, or its `base` if it has neither. ' +
      'To choose, add a selector: `FILE:base`, `FILE:override_x`, `FILE:zip_override_x[2]` or `FILE:*mtp*`.',
    'YAML is read as srtctl reads it: `on` is true, `4:00:00` is a number, and the last of a repeated key wins.',
    'A file that cannot be read is reported, the others are imported, and the exit status is 1.',
    'A recipe that is well formed but wrong, such as one whose context is too short, is imported as it is. ' +
      'Run `benchsmith check` afterwards.',
  ])
  .topic('What it writes', [
    'Similar recipes share a base, and each states only how it differs. ' +
      'Comments at the head of a recipe, and on flags and variables, are kept.',
    "Each benchmark is `.bare()`, so benchsmith adds no flag or variable of its own. srtctl's defaults, such as " +
      'ten frontends behind nginx, are written out.',
    "A job keeps its recipe's name, and gains the GPU, layout and workload where the name lacks them.",
    'Flags become a layout, `.speculate()` or `.transfer()` where that call gives the same flags back. ' +
      'A `sweep` becomes `.vary()`.',
    "`sa-bench` and InferenceX's `srt_fixed_sequence.sh` become `.fixedSeq()`. " +
      "InferenceX's replay scripts become `.agentic()`, with one job for each concurrency.",
    'Any other workload becomes `.custom()`. ' +
      "So does an `sa-bench` that needs what benchsmith's client lacks, such as a data set.",
    'Fields that have no builder call, such as `identity` or `profiling`, go into `.srt()` unchanged.',
    'An image that several modules use becomes a constant in `_images.ts`.',
    'A GPU or `gpus_per_node` that no built-in cluster has gets a cluster of its own, such as `gb300-2gpu`.',
  ])
  .topic('The site file', [
    'Recipes leave paths and aliases to their launcher, so `import` lists them in `_site.ts`. ' +
      'Check its account and partition, and replace each value that holds `FILL-IN`.',
    'If a job needs a value that is still blank, `check` warns `site-blank` and `submit` refuses the job. ' +
      '`doctor` lists all the blanks.',
    "Delete a line to do without it. To have a model downloaded, delete its line and add `.waive('unknown-alias', " +
      "'why')` to the cluster's export.",
    '`_site.ts` is never overwritten, even with `--force`. If a later import needs more, it prints what to add.',
  ])
  .topic('Master configs', [
    'Each search-space entry becomes one benchmark, from the recipe that its `CONFIG_FILE` or `srt-recipe` names. ' +
      "Keys that run InferenceX's older Bash scripts are not imported.",
    'The entry supplies the labels, `SLURM_PARTITION`, power sampling and simulated acceptance. ' +
      'It also supplies the image and concurrencies where the recipe leaves them open.',
    "The points that InferenceX would evaluate get `.eval('gsm8k')`. " +
      "A recipe that only serves an eval is compared with that eval's servers, and is not imported.",
    'Where the entry and the recipe disagree, the recipe wins, because it is what runs. Each difference is reported.',
    'A fragment, which is a recipe with no `model`, needs `--master`. ' +
      'It takes its model, image and workload from the entry.',
  ])
  .topic('Verification', [
    '`import` runs the TypeScript that it wrote, generates a recipe from each benchmark, and compares that with ' +
      'the original field by field. A difference makes the exit status 1.',
    "Spelling may differ: the name, a flag's alias, the layout of JSON, and `1.0` for `1`. " +
      'So may how often readiness is polled, but not the deadline.',
    'The cluster may add what the recipe leaves out: account, partition, time limit, directives, srun options and ' +
      'mounts. `--master` and `--cluster` may add labels, concurrencies and the image.',
    "benchsmith's client replaces `sa-bench` and InferenceX's scripts. The load is still compared: lengths, " +
      'concurrencies, range ratio, prompt and warm-up counts, request rate and chat encoding.',
    'If anything in a recipe or its master entry was left out, you get a warning, and the benchmark does not ' +
      'count as verified.',
  ])
  .action(async (paths: string[], options: ImportCommandOptions) =>
    (await import('../import/import.js')).runImport(paths, options),
  );
