import type { Topic } from '../../dsl/explanation.js';

export const choosing: Topic = {
  title: 'Choosing allocations, and one-off changes',
  codes: {
    'unknown-name': {
      severity: 'error',
      cause: "The word given to `explain` is neither part of an allocation's name nor a diagnostic's code.",
      example: '`benchsmith explain gpu-fitt`',
      remedy: 'Take the suggestion. `benchsmith list` shows every allocation.',
    },
    'ambiguous-name': {
      severity: 'error',
      cause: "The word given to `explain` is part of several allocations' names.",
      example: '`benchsmith explain tp8`, in a project with many such allocations.',
      remedy: 'Give more of the name.',
    },
    'no-such-allocation': {
      severity: 'error',
      cause:
        'A pattern matches no allocation, benchmark, config key or recipe file. ' +
        'Or `--eval-only` leaves nothing to run.',
      example: "`benchsmith submit dsr1`, where `'dsr1-*'` was meant.",
      remedy: 'Find the name with `benchsmith list`. Quote patterns, so that the shell leaves them alone.',
    },
    'no-such-point': {
      severity: 'error',
      cause: 'A pattern of the form `NAME@CONCURRENCY` asks for a point that the allocation does not have.',
      example: '`NAME@48` is given for a sweep of 32 and 64.',
      remedy: 'Find its points with `benchsmith list`. To run others, use `--set conc=48`.',
    },
    'unknown-setting': {
      severity: 'error',
      cause: 'The path given to `--set` names no setting.',
      example: '`--set decod.workers=2`',
      remedy: 'Take the path that the message suggests.',
      see: 'reference/commands.md#submit-paths-for---set',
    },
    'no-such-setting': {
      severity: 'error',
      cause: 'The path given to `--set` names something that this benchmark does not have.',
      example: '`--set decode.workers=2` is used on aggregated workers.',
      remedy: 'Change the path, or choose other benchmarks.',
      see: 'reference/commands.md#submit-one-off-changes',
    },
    'refused-setting': {
      severity: 'error',
      cause: 'With this one-off change, the benchmark fails a check.',
      example: '`--set context=10`',
      remedy: 'Mend the errors that the message lists. Each has a code of its own.',
      see: 'reference/commands.md#submit-one-off-changes',
    },
    'no-change': {
      severity: 'warning',
      cause: "A `--set` changes nothing. The value is already the recipe's own, or another setting beats it.",
      example: '`--set conc=64` is used on a benchmark that has `.conc(64)`.',
      remedy: 'See the resolved settings with `benchsmith explain NAME`, and set the one that takes effect.',
      see: 'reference/commands.md#submit-one-off-changes',
    },
  },
};
