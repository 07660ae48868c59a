import { onSglang, onVllm } from '../../engines/examples.js';
import type { Topic } from '../../explanation.js';

export const slurm: Topic = {
  title: 'Slurm and srt-slurm',
  codes: {
    'time-limit': {
      severity: 'warning',
      except: 'It is an error if a replay alone fills the limit.',
      cause: 'Slurm may end the job before its servers have loaded and its stages have run.',
      example: 'The servers may take 60 minutes to get ready, in a job of 30.',
      recipe: onSglang(".slurm({ timeLimit: '30', readySeconds: 3600 })"),
      remedy: 'Raise `timeLimit`, or lower `readySeconds`.',
    },
    'slurm-directive': {
      severity: 'error',
      except: 'It is a warning for CPUs.',
      cause:
        'A raw Slurm directive does not fit the job. For CPUs, ' +
        "`cpus-per-task` over all of a node's ranks comes to more than the cluster's own figure.",
      example: 'Three nodes cannot form segments of two.',
      recipe: onSglang('.agg(tp8.workers(3))', '.slurm({ directives: { segment: 2 } })'),
      remedy: "Remove the directive, and leave it to the cluster's profile.",
    },
    'default-share': {
      severity: 'warning',
      cause:
        'A GPU job shares its nodes, and does not say how many CPUs or how much memory it needs. ' +
        "Slurm's default share may starve the servers.",
      example: 'A profile has `exclusive: false`, and no directive for CPUs or memory.',
      remedy: 'Set `slurm.exclusive`, or name both CPUs and memory.',
      see: 'reference/dsl.md#slurm',
    },
    'bad-directive': {
      severity: 'error',
      cause: 'The generated script has a `#SBATCH` line that Slurm would misread.',
      example: 'A directive comes out twice, or its line is not of the form `#SBATCH --name=value`.',
      remedy: 'Mend the directive that the message names.',
    },
    'step-size': {
      severity: 'error',
      cause: 'One process would get over 128 KiB of flags and variables, and Linux would refuse to start it.',
      example: "A very long chat template is given as a flag's value.",
      remedy: 'Put long values in a file, and pass its path.',
    },
    'unknown-srt-field': {
      severity: 'warning',
      cause:
        'A raw setting names a field that srtctl does not have. ' +
        "One unknown key in a cluster's `srt` makes srtctl ignore all of `srtslurm.yaml`.",
      example: 'The field belongs to a fork of srt-slurm.',
      recipe: onSglang(".srt({ telemetry: { provider: 'x' } })"),
      remedy: 'Correct or remove the field. If you run a fork that has it, waive this code.',
    },
    'raw-override': {
      severity: 'error',
      cause:
        '`.srt()` changes something that labels the results, so the labels would be false. ' +
        'That covers the image, Hub model, precision, GPU type, engine, workers, layout and speculation, ' +
        'and Dynamo as the frontend.',
      example: 'A raw field changes the precision.',
      recipe: onVllm(".srt({ model: { precision: 'fp4' } })"),
      remedy: 'Use the call that the message names.',
    },
    'no-recipe': {
      severity: 'note',
      except: 'It is an error if there is no sbatch script either.',
      cause: 'srtctl cannot run this benchmark, so it gets no srt-slurm recipe.',
      example:
        'The engine is llama.cpp. Or a setting breaks a rule that srtctl enforces on loading, ' +
        'such as a Dynamo commit of `main`.',
      remedy: 'Use the sbatch script, or change the setting that the message names.',
    },
    'uncached-recipe': {
      severity: 'note',
      cause:
        "The srt-slurm recipe does not use the cluster's compile cache. Under srtctl nothing compiled is kept, " +
        'and no point is watched for compiling.',
      example: "The cluster's profile has `paths.compileCache`.",
      remedy: 'Use the sbatch script if you want the cache.',
      see: 'reference/dsl.md#clusteroptions',
    },
    'no-sbatch': {
      severity: 'note',
      except: 'It is an error if there is no srt-slurm recipe either.',
      cause:
        'The benchmark uses something that only srtctl can run, such as a profiler or sidecar in `.srt()`. ' +
        'It gets no sbatch script.',
      example: "A raw block asks for srtctl's profiler.",
      recipe: onSglang(".srt({ profiling: { type: 'nsys' } })"),
      remedy: 'Run the recipe with `benchsmith submit --via srtctl`, or remove the setting.',
    },
    'cluster-conflict': {
      severity: 'error',
      cause:
        'All benchmarks on one cluster share one `srtslurm.yaml`, ' +
        'and two profiles of that name give different files.',
      example: 'Two recipes each override `h200`, with different partitions.',
      remedy: 'Override the site in one place and import it, or give one profile another name.',
    },
  },
};
