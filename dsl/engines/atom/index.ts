import { completion } from '../../launch/proofs.js';
import type { Engine } from '../engine.js';
import { crowdedProducers, sharedRendezvous } from './checks.js';
import { launch } from './launch.js';
import { canonicalFlag, flagSet, lower, read } from './settings.js';

export const atom: Engine = {
  name: 'atom',
  title: 'ATOM',
  framework: 'atom',
  flagStyle: 'command',
  launcherFlags: ['extra-kv-connectors'],
  backend: 'openai',
  checksModelName: false,
  toolParser: undefined,
  graphs: undefined,
  srt: { server: undefined, knobs: [], legacy: undefined, limit: crowdedProducers },
  checks: { placement: [sharedRendezvous] },
  mpi: false,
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
  splits: () => [],
  proofs: ({ deployment: { roles } }) => ({
    page: '/metrics',
    counters: {
      requests: ['atom:requests_finished_total'],
      tokens: ['atom:prompt_tokens_total', 'atom:generation_tokens_total'],
      held: ['atom:requests_running', 'atom:requests_waiting'],
    },
    ...(roles.length > 1 ? { gap: 'No counter of KV transfers is known for ATOM.' } : { generation: completion }),
  }),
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
