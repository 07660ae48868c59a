import { flagLines } from '../launch/argv.js';
import type { WorkerProbe } from '../launch/launch.js';
import type { Proofs } from '../launch/proofs.js';
import { setupOf } from '../launch/setup.js';
import { discoveryEnv } from '../services/discovery.js';
import { countProbes, type Frontend } from './frontend.js';

/** The names under which each engine's workers register. */
const components = { prefill: ['prefill'], decode: ['decode', 'backend', 'tensorrt_llm'] };

export const dynamo: Frontend = (job, servers, port) => ({
  ...setupOf(job),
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

/** Under Dynamo a worker has no API of its own, only Dynamo's system port. */
export const dynamoWorkerProbes: WorkerProbe[] = [
  { label: 'queue drained', path: '/metrics', expect: { metrics: ['dynamo_component_inflight_requests'], atMost: 0 } },
];

const ofGenerate = (metric: string): string[] => [`dynamo_component_${metric}{dynamo_endpoint=~"generate"}`];

/** Dynamo counts requests alike for every engine, and shows the engine's own counters of KV transfers beside them. */
export function dynamoProofs({ counters, partial, gap }: Proofs): Proofs {
  return {
    page: '/metrics',
    counters: {
      ...counters,
      requests: ofGenerate('requests_total'),
      tokens: ofGenerate('response_bytes_total'),
      held: ofGenerate('inflight_requests'),
      // Its own count takes in the requests that a client gave up.
      errors: undefined,
    },
    partial,
    gap,
  };
}
