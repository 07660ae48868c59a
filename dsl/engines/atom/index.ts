import type { Engine } from '../engine.js';
import { launch } from './launch.js';
import { canonicalFlag, flagSet, lower, read } from './settings.js';

export const atom: Engine = {
  name: 'atom',
  frontends: ['atomesh'],
  options: ['connector', 'mooncake_protocol'],
  defaultFrontend: () => 'atomesh',
  canonicalFlag,
  lower,
  finish: (flags) => flagSet(flags).negating((flag) => canonicalFlag(flag) === 'enable_prefix_caching').flags,
  forEval: ({ flags, env }, context) => ({
    flags: flagSet(flags)
      .without('spec-decode-acceptance-length', 'spec-decode-acceptance-rate')
      .atLeast('max-model-len', context).flags,
    env,
  }),
  read,
  launch,
  // No request empties its cache.
  workerProbes: () => [
    {
      label: 'queue drained',
      path: '/metrics',
      optional: true,
      expect: { metrics: ['atom:requests_running', 'atom:requests_waiting'], atMost: 0 },
    },
  ],
};
