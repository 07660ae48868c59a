import type { ChoiceOptions } from '../jobs/choice/choose.js';
import { choosingCommand } from '../options.js';

export default choosingCommand('prepare')
  .description("import, download and build what jobs need, and check their workers' commands, without GPUs")
  .argument('[pattern...]', "allocations, benchmarks or recipe files, such as 'dsv4-*' or 'mi355x/*' (default: all)")
  .option('--dry-run', 'list the work, and submit nothing')
  .topic('The work', [
    '`prepare` imports each image into `paths.images`. ' +
      "It installs Dynamo into `paths.builds`, and AIPerf and lm-eval too unless the client's image has them.",
    'It downloads the model, a draft model, a separate tokenizer, eval data sets and a dated AgentX corpus into ' +
      'the Hub cache.',
    'Jobs look in those places however they are submitted, and fetch for themselves what is not there.',
    'Patterns and `--set` work as for `submit`. ' +
      'The command waits, prints what it did, and exits 1 if anything failed.',
    'Finished work is not done again. Ctrl-C cancels the jobs and keeps what they have finished.',
    'A line that starts with "Not covered" names something that the GPU jobs will still fetch. ' +
      "Examples are llama.cpp's weights, and whatever a setup script or a custom stage fetches.",
    "If a tag has moved, the image's existing file is kept. If a branch of Dynamo has moved, it is built again.",
    'Pyxis still unpacks an image for every step, and engines still compile their kernels.',
  ])
  .topic('The check of commands', [
    'Each distinct worker command is started in its image, after the setup script, and is stopped once its ' +
      'arguments are parsed. So the check covers nightly and private images. ' +
      'It misses what an engine tests later, such as a layout against a model.',
    "If the parser refuses a command, the preparation fails with the parser's own words. " +
      'If the program or the setup script needs a GPU, the command is reported as not checked, and nothing fails.',
    'The check has run on the real parsers of SGLang and vLLM, alone and under Dynamo. ' +
      'It has not been tried on those of ATOM and TensorRT-LLM. ' +
      "TensorRT-LLM's settings file and llama.cpp's flags are not checked.",
  ])
  .topic('Where it runs', [
    'Allocations with the same images, model, mounts and setup script usually share one job, named ' +
      '`prepare-MODEL-DIGEST`. `status`, `logs` and `cancel` know it. `collect` and `--resume` ignore it.',
    "The job takes part of one node in the cluster's partition, and no GPU. " +
      "To change its partition, size or time limit, set `prepare` in the cluster's profile.",
  ])
  .topic('With submit --prepare', [
    "The benchmark jobs wait in Slurm's queue for their preparation, so `submit` can exit. " +
      '`--prepare` cannot be used with `--via srtctl`.',
    'If an image, Dynamo or the model cannot be fetched, or the preparation times out, Slurm cancels all its jobs.',
    'Any other failure cancels only the jobs that it concerns. ' +
      '`status`, `logs` and `collect` say why each was cancelled.',
    'If a canary is cancelled in this way, so are the jobs that wait for it.',
  ])
  .action(async (patterns: string[], options: ChoiceOptions) => {
    const { prepare } = await import('../jobs/saving/prepare.js');
    if (!(await prepare(patterns, options))) process.exitCode = 1;
  });
