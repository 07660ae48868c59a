import { FlagSet, omit } from '../../flags/flag-set.js';
import { isBefore } from '../../flags/image-version.js';
import type { WorkerProbe } from '../../launch/launch.js';
import type { Deployment } from '../../schema/deployment.js';
import type { Engine } from '../engine.js';
import { cacheUse } from './cache-use.js';
import { checks } from './checks.js';
import { compileCaches } from './compile-caches.js';
import { canonicalFlag, flagSet, graphs, inLongSpellings } from './flags.js';
import { launch } from './launch.js';
import { lower } from './lower.js';
import { memory } from './memory.js';
import { recipeSettings } from './ports.js';
import { profiler } from './profiler.js';
import { proofs } from './proofs.js';
import { read } from './read.js';

/** srtctl 1.x always starts the router, and does not turn metrics on. */
const underLegacy = ({ frontend, roles }: Deployment): Partial<Deployment> => ({
  frontend: frontend.kind === 'none' ? { ...frontend, kind: 'sglang-router' } : frontend,
  roles: roles.map((role) => {
    const flags = new FlagSet(role.flags);
    return { ...role, flags: flags.with('enable-metrics', flags.on('enable-metrics')).flags };
  }),
});

const drain: WorkerProbe = {
  label: 'queue drained',
  path: '/v1/loads',
  // Without it the flush still waits, since it is refused until the queue is empty.
  optional: true,
  expect: { fields: ['loads.*.num_running_reqs', 'loads.*.num_waiting_reqs'], atMost: 0 },
};
const flush: WorkerProbe = {
  label: 'cache flushed',
  path: '/flush_cache',
  body: {},
  expect: { contains: 'Cache flushed' },
};

/** The flush empties the GPUs and the host's memory, and leaves a store behind them as it is. */
const hasStore = ({ roles }: Deployment): boolean =>
  roles
    .map(({ flags }) => flagSet(flags))
    .some((flags) => flags.text('hicache-storage-backend') || flags.on('enable-lmcache'));

export const sglang: Engine = {
  name: 'sglang',
  title: 'SGLang',
  framework: 'sglang',
  flagStyle: 'command',
  backend: 'openai',
  checksModelName: false,
  adaptsShards: (release, vendor) => !isBefore(release, vendor === 'amd' ? '0.5.11' : '1.0.0'),
  toolParser: { remedy: 'Set the flag tool-call-parser.' },
  graphs,
  compileCaches,
  srt: { server: { type: 'sglang' }, knobs: ['gpu_type'], legacy: { knobs: [], adjust: underLegacy }, hetJobs: true },
  checks,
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
  programs: [{ module: 'sglang.launch_server' }, { module: 'dynamo.sglang' }],
  memory,
  cacheUse,
  proofs,
  profiler,
  recipeSettings,
  singleNodeFlags: inLongSpellings,
  portFlags: (role, { frontend }) => [
    ...(frontend.kind === 'dynamo' ? [] : ['port']),
    ...(role.name === 'prefill' ? ['disaggregation-bootstrap-port'] : []),
  ],
  workerProbes: (deployment) => (hasStore(deployment) ? [drain] : [drain, flush]),
};
