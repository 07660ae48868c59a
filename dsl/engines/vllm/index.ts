import { type FlagSet, omit } from '../../flags/flag-set.js';
import { isBefore } from '../../flags/image-version.js';
import { drained, type WorkerProbe } from '../../launch/launch.js';
import type { Engine } from '../engine.js';
import { cacheUse } from './cache-use.js';
import { checkImage, checks } from './checks.js';
import { compileCaches } from './compile-caches.js';
import { canonicalFlag, defaultsToOn, flagSet, graphs, withDottedKeysFolded } from './flags.js';
import { launch, programs } from './launch.js';
import { lower } from './lower.js';
import { memory } from './memory.js';
import { profiler } from './profiler.js';
import { proofs } from './proofs.js';
import { read } from './read.js';
import { demands, recipeSettings } from './recipe.js';

function verifyingDrafts(flags: FlagSet): FlagSet {
  const config = flags.object('speculative-config');
  const real = omit(config, (key) => key.startsWith('synthetic_acceptance') || config[key] === 'synthetic');
  return Object.keys(real).length < Object.keys(config).length ? flags.with('speculative-config', real) : flags;
}

const drain = drained(['vllm:num_requests_running', 'vllm:num_requests_waiting']);
// A refusal has status 200 too. Newer releases mark it with `"success":false`, and older ones answer nothing.
const flush: WorkerProbe = {
  label: 'cache flushed',
  path: '/reset_prefix_cache',
  body: {},
  expect: { lacks: 'false' },
};

const legacyKnobs = [
  'connector',
  'set_visible_devices',
  'dp_launch_mode',
  'allow_prefill_decode_colocation',
  'allow_prefill_decode_colocation_across_nodes',
];

export const vllm: Engine = {
  name: 'vllm',
  title: 'vLLM',
  framework: 'vllm',
  flagStyle: 'command',
  launcherFlags: ['connector'],
  backend: 'openai',
  checksModelName: true,
  adaptsShards: (release) => !isBefore(release, '0.29.0'),
  toolParser: {
    remedy: 'Set the flags tool-call-parser and enable-auto-tool-choice.',
    switch: 'enable-auto-tool-choice',
  },
  graphs,
  compileCaches,
  srt: { server: { type: 'vllm', legacy: 'vllm' }, knobs: ['failover'], legacy: { knobs: legacyKnobs }, demands },
  checks,
  readsStoreConfig: true,
  frontends: ['none', 'vllm-router', 'dynamo'],
  options: [...legacyKnobs, 'vllm_serve_binary'],
  publishesKvEvents: true,
  defaultFrontend: ({ disagg, workers }) => (disagg || workers > 1 ? 'vllm-router' : 'none'),
  canonicalFlag,
  lower,
  finish: (flags) => flagSet(flags).negating(defaultsToOn).flags,
  forEval: ({ flags, env }, context) => ({
    flags: verifyingDrafts(flagSet(flags)).atLeast('max-model-len', context).flags,
    env,
  }),
  read,
  launch,
  programs,
  memory,
  cacheUse,
  proofs,
  profiler,
  recipeSettings,
  checkImage,
  parsed: withDottedKeysFolded,
  draftSampling: (flags) =>
    String(flagSet(withDottedKeysFolded(flags)).object('speculative-config').draft_sample_method ?? 'greedy'),
  flushRemedy: ({ offload }) =>
    offload ? undefined : 'Set VLLM_SERVER_DEV_MODE=1 on every role, which turns on its flush.',
  workerProbes({ roles, env, offload }) {
    const hasGauges = roles.every(({ flags }) => !flagSet(flags).on('disable-log-stats'));
    // vLLM serves the flush only in its development mode, and it leaves offloaded blocks alone.
    const flushes = !offload && roles.every((role) => ({ ...role.env, ...env }).VLLM_SERVER_DEV_MODE === '1');
    return [...(hasGauges ? [drain] : []), ...(flushes ? [flush] : [])];
  },
};
