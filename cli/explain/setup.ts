import type { Topic } from '../../dsl/explanation.js';

export const setup: Topic = {
  title: 'Setting up',
  codes: {
    'no-slurm': {
      severity: 'error',
      cause: 'The command needs Slurm, which is not installed or not configured here, or does not answer.',
      example: '`benchsmith init DIR --from-slurm` is run on a laptop.',
      remedy: 'Run it on a login node of the cluster. Without Slurm, `run --url` measures a server that you start.',
    },
    'unknown-partition': {
      severity: 'error',
      cause: 'Slurm has no partition of the name given to `--partition`.',
      example: 'The name is misspelt.',
      remedy: 'Choose one of those that the message lists.',
    },
    'bad-help': {
      severity: 'error',
      cause: "The text given to `flags` lists too few flags to be an engine's whole help.",
      example: 'It is the output of `vllm serve --help`, which is only a summary.',
      remedy: 'Use the output of `python3 -m sglang.launch_server --help`, or of `vllm serve --help=all`.',
      see: 'reference/commands.md#flags',
    },
  },
};
