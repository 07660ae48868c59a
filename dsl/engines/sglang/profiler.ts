import type { Profiler } from '../profiler.js';
import { flagSet } from './flags.js';

export const profiler: Profiler = {
  start: '/start_profile',
  stop: '/stop_profile',
  // It stops as the last of its steps begins.
  body: (steps) => ({ num_steps: steps + 1 }),
  folderField: 'output_dir',
  stopsItself: true,
  remedy: 'Give the address of an SGLang server, and not of a router.',
  obstacle: ({ flags }) =>
    flagSet(flags).on('grpc-mode') ? 'With grpc-mode it has no profiler endpoint. Turn that off.' : undefined,
};
