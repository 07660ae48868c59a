import type { Topic } from '../../dsl/explanation.js';

export const results: Topic = {
  title: 'Results',
  codes: {
    'no-runs': {
      severity: 'error',
      cause: 'A path holds no run that can be read.',
      example: '`benchsmith cost` is run before any job was submitted.',
      remedy: 'Name a run folder, or a folder above some, such as `runs`.',
    },
    'nothing-to-compare': {
      severity: 'error',
      cause: 'No point of B has the same workload and concurrency as a point of A.',
      example: 'A ran 1k/1k, and B ran 8k/1k.',
      remedy: 'Check the two folders, or run the same points on both sides.',
      see: 'reference/commands.md#compare-which-points-are-paired',
    },
    'failed-point': {
      severity: 'error',
      cause: '`aggregate` printed the result, but the point did not pass.',
      example: 'Too many of its requests failed.',
      remedy: "Find the cause in the server's log, and run the point again.",
    },
    'invalid-labels': {
      severity: 'error',
      cause: "`aggregate` takes a result's labels from environment variables, and one is missing or malformed.",
      example: '`TP` is not a whole number.',
      remedy: 'Set the variable that the message names.',
    },
  },
};
