import { flagLines } from '../../launch/argv.js';
import { drained } from '../../launch/launch.js';
import type { Proofs } from '../../launch/proofs.js';
import { setupOf } from '../../launch/setup.js';
import { countProbes, type Frontend, type Start } from '../frontend.js';
import { dynamoTooOld, mooncakeReplicas } from './checks.js';
import { discoveryEnv, discoveryServices } from './discovery.js';
import { unloadableEngine } from './engine-imports.js';
import { frontendParser, takesFlags } from './flags.js';
import { dynamoNeeds, dynamoPackages } from './install.js';
import { demands, limit } from './recipe.js';
import { withDynamoDefaults } from './release.js';

/** The names under which each engine's workers register. */
const components = { prefill: ['prefill'], decode: ['decode', 'backend', 'tensorrt_llm'] };

const start: Start = (job, servers, port) => ({
  ...setupOf(job, 'frontend', dynamoPackages(job.allocation)),
  command: [
    ['python3', '-m', 'dynamo.frontend'],
    [`--http-port=${port}`],
    ...flagLines(job.allocation.deployment.frontend.flags),
  ],
  env: discoveryEnv(job),
  mpi: true,
  discovers: true,
  ready: countProbes(servers, (side, atLeast) => ({
    path: '/health',
    expect: { fields: ['instances'], where: { endpoint: ['generate'], component: components[side] }, atLeast },
  })),
});

const ofGenerate = (metric: string): string[] => [`dynamo_component_${metric}{dynamo_endpoint=~"generate"}`];

/** Dynamo shows an engine's own page of counters beside its own, which count a failed request like any other. */
function dynamoProofs({ page, counters, partial, gap }: Proofs): Proofs {
  const shared = { page: '/metrics', partial };
  const held = ofGenerate('inflight_requests');
  if (page === shared.page && counters.requests) return { ...shared, counters: { ...counters, held }, gap };
  return {
    ...shared,
    counters: { requests: ofGenerate('requests_total'), tokens: ofGenerate('response_bytes_total'), held },
    gap: ['Dynamo counts the requests that a worker takes, and not whether it served them.', gap].join(' ').trim(),
  };
}

export const dynamo: Frontend = {
  start,
  srt: { type: 'dynamo', legacy: { type: 'dynamo' }, repeatsFlags: false, demands, limit },
  onlyDisagg: false,
  replicates: true,
  affinity: {
    clientSwitch: 'AIPERF_HTTP_X_DYNAMO_SESSION_ID_FROM_CORRELATION_ID',
    routerFlags: { 'router-session-affinity-ttl-secs': 3600 },
  },
  wrapper: {
    title: 'Dynamo',
    portVariable: 'DYN_SYSTEM_PORT',
    // A worker has no API of its own, only Dynamo's system port.
    workerProbes: [drained(['dynamo_component_inflight_requests'])],
    enginePrefixes: ['/engine/control', '/engine'],
    proofs: dynamoProofs,
    toolParserRemedy: ({ flagStyle }) =>
      flagStyle === 'file' ? 'Set the variable DYN_TOOL_CALL_PARSER.' : 'Set the flag dyn-tool-call-parser.',
    takesFlags,
    services: discoveryServices,
    discoveryEnv,
    workerEnv: { DYN_LOG: 'info,dynamo_runtime::pipeline::network::ingress::push_handler=warn' },
    packages: dynamoPackages,
    needs: dynamoNeeds,
    router: 'dynamo-router',
    release: ({ dynamo }) => dynamo?.version ?? dynamo?.wheel ?? dynamo?.commit,
    withDefaults: withDynamoDefaults,
  },
  parser: frontendParser,
  checks: { layout: [mooncakeReplicas], release: [unloadableEngine, dynamoTooOld] },
};
