import { isBefore, taggedVersion } from '../../flags/image-version.js';
import { embed } from '../../launch/text.js';
import type { Profiler } from '../profiler.js';
import { flagSet, withDottedKeysFolded } from './flags.js';

export const profiler: Profiler = {
  start: '/start_profile',
  stop: '/stop_profile',
  body: () => ({}),
  flags: (folder, steps) => ({
    'profiler-config': {
      profiler: 'torch',
      torch_profiler_dir: embed(folder),
      max_iterations: steps,
      // The API server counts no steps, so its own trace would run until the stop.
      ignore_frontend: true,
    },
  }),
  remedy: 'Start vLLM with --profiler-config, giving profiler, torch_profiler_dir and max_iterations.',
  obstacle({ flags }, image) {
    if (flagSet(withDottedKeysFolded(flags)).get('profiler-config') !== undefined)
      return 'It sets profiler-config, which .profile() writes itself. Remove the flag.';
    const version = taggedVersion('vllm', image)?.version;
    return version && isBefore(version, '0.13.0')
      ? `vLLM ${version} cannot stop a trace after some steps. Use 0.13.0 or later.`
      : undefined;
  },
};
