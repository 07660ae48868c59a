import { flagLines } from '../../launch/argv.js';
import type { WorkerProbe } from '../../launch/launch.js';
import type { Proofs } from '../../launch/proofs.js';
import { setupOf } from '../../launch/setup.js';
import { countProbes, type Frontend } from '../frontend.js';
import { discoveryEnv } from './discovery.js';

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

/** Dynamo shows an engine's own page of counters beside its own, which count a failed request like any other. */
export function dynamoProofs({ page, counters, partial, gap }: Proofs): Proofs {
  const shared = { page: '/metrics', partial };
  const held = ofGenerate('inflight_requests');
  if (page === shared.page && counters.requests) return { ...shared, counters: { ...counters, held }, gap };
  return {
    ...shared,
    counters: { requests: ofGenerate('requests_total'), tokens: ofGenerate('response_bytes_total'), held },
    gap: ['Dynamo counts the requests that a worker takes, and not whether it served them.', gap].join(' ').trim(),
  };
}
