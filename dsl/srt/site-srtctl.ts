import { FlagSet, omit } from '../flags/flag-set.js';
import type { Allocation } from '../schema/allocation.js';
import type { Deployment, EngineName } from '../schema/deployment.js';
import { legacyEngines } from './legacy-names.js';

const differences: Partial<Record<EngineName, (deployment: Deployment) => Partial<Deployment>>> = {
  // 1.x always starts the router, and does not turn metrics on.
  sglang: ({ frontend, roles }) => ({
    frontend: frontend.kind === 'none' ? { ...frontend, kind: 'sglang-router' } : frontend,
    roles: roles.map((role) => {
      const flags = new FlagSet(role.flags);
      return { ...role, flags: flags.with('enable-metrics', flags.on('enable-metrics')).flags };
    }),
  }),
  // 1.x names the model after its folder.
  trtllm: ({ engineOptions }) => ({ engineOptions: omit(engineOptions, (option) => option === 'served_model_name') }),
};

/** Spells out where the site's srtctl 1.x departs from 2.x, so that script and recipe still start the same thing. */
export function forSiteSrtctl(allocation: Allocation): Allocation {
  const { cluster, deployment } = allocation;
  if (cluster.srtLayout !== 'legacy') return allocation;
  const changed = { ...deployment, ...differences[deployment.engine]?.(deployment) };
  const engineOptions = { ...legacyEngines[deployment.engine]?.fixed, ...changed.engineOptions };
  return { ...allocation, deployment: { ...changed, engineOptions } };
}
