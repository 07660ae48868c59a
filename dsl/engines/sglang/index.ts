import { omit } from '../../flags/flag-set.js';
import type { Engine } from '../engine.js';
import { canonicalFlag, flagSet } from './flags.js';
import { launch } from './launch.js';
import { lower } from './lower.js';
import { recipeSettings } from './ports.js';
import { proofs } from './proofs.js';
import { read } from './read.js';

export const sglang: Engine = {
  name: 'sglang',
  frontends: ['none', 'sglang-router', 'dynamo'],
  options: [],
  publishesKvEvents: true,
  defaultFrontend: ({ disagg, workers }) => (disagg || workers > 1 ? 'sglang-router' : 'none'),
  canonicalFlag,
  lower,
  // SGLang spells what defaults to on as a `disable-` flag, so `false` means what it says.
  finish: (flags) => flags,
  forEval(settings, context) {
    const flags = flagSet(settings.flags).atLeast('context-length', context);
    const fakeRouting = flags.text('ep-dispatch-algorithm') === 'fake';
    return {
      flags: (fakeRouting ? flags.without('ep-dispatch-algorithm') : flags).flags,
      env: omit(settings.env, (name) => name.startsWith('SGLANG_SIMULATE_ACC_')),
    };
  },
  read,
  launch,
  proofs,
  recipeSettings,
  workerProbes: () => [
    {
      label: 'queue drained',
      path: '/v1/loads',
      // Without it the flush still waits, since it is refused until the queue is empty.
      optional: true,
      expect: { fields: ['loads.*.num_running_reqs', 'loads.*.num_waiting_reqs'], atMost: 0 },
    },
    { label: 'cache flushed', path: '/flush_cache', body: {}, expect: { contains: 'Cache flushed' } },
  ],
};
