import { error, type Finding } from '../../finding.js';
import { drained } from '../../launch/launch.js';
import { completion } from '../../launch/proofs.js';
import { sharesPort } from '../checking.js';
import { torchCaches } from '../compile-caches.js';
import type { Engine, Limit, Subject } from '../engine.js';
import { cacheUse } from './cache-use.js';
import { launch } from './launch.js';
import { memory } from './memory.js';
import { canonicalFlag, flagSet, lower, read } from './settings.js';

function* sharedRendezvous(subject: Subject): Iterable<Finding> {
  if (!sharesPort(subject, ({ layout, env }) => layout.dp > 1 && (env.ATOM_DP_MASTER_PORT ?? 29500))) return;
  const cause = 'ATOM workers with DP attention share a node, where each would gather its ranks on the same port.';
  yield error('fixed-port', undefined, cause, 'Use .spread(), or workers that fill a node.');
}

const crowdedProducers: Limit = (subject) =>
  sharesPort(subject, ({ role }) => role.name === 'prefill' && role.gpus > 1 && 'handshake') &&
  'srtctl gives each ATOM prefill worker one handshake port, though each rank binds its own. Use .spread().';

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
  compileCaches: torchCaches,
  srt: { server: undefined, knobs: [], legacy: undefined, limit: crowdedProducers },
  checks: { placement: [sharedRendezvous] },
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
  programs: [{ module: 'atom.entrypoints.openai_server' }],
  memory,
  cacheUse,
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
  workerProbes: () => [drained(['atom:requests_running', 'atom:requests_waiting'], true)],
};
