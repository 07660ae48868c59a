import { carriesCacheOver } from '../../dsl/assembly/worker-probes.js';
import { engines } from '../../dsl/engines/index.js';
import type { Launch } from '../../dsl/launch/launch.js';
import { gpuOf } from '../../dsl/launch/placement.js';
import { setupFiles } from '../../dsl/launch/setup.js';
import { hostPath } from '../../dsl/launch/text.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Role } from '../../dsl/schema/deployment.js';
import { envOf } from './servers.js';
import { call, words } from './shell.js';

function restore(role: Role, store: string, allocation: Allocation, launch: Launch): string {
  const { cluster, deployment } = allocation;
  const gpu = gpuOf(cluster, role);
  const caches = engines[deployment.engine].compileCaches.filter(({ vendor }) => !vendor || vendor === gpu?.vendor);
  const workers = launch.phases.flatMap(({ processes }) => processes).filter((each) => each.role === role.name);
  const nodes = new Set(workers.flatMap((worker) => worker.nodes.map(({ node }) => node)));
  const label = [deployment.engine, gpu?.type ?? 'cpu', cluster.arch].join('-');
  const specs = caches.map(({ variable, prebuilt = '', inside = '' }) => `${variable}:${prebuilt}:${inside}`);
  const ignored = caches.flatMap(({ variable, ignored = [] }) => ignored.map((pattern) => `${variable}/${pattern}`));
  return call(
    words('restore_caches', role.name, '--store', hostPath(store), '--label', label, '--nodes', [...nodes].join(',')),
    words('--caches', specs.join(' ')),
    words('--ignore', ignored.join(' ')),
    ...setupFiles(allocation).map((file) => words('--after', file)),
    ...deployment.mounts.map(({ host, container }) => words('--mount', `${host}:${container}`)),
    ...launch.groups.flatMap((group) => (group.name === role.name ? envOf(group).use : [])),
  );
}

/** What comes before the servers start, and what comes once they have generated a token. */
export function compileCacheLines(allocation: Allocation, launch: Launch): Record<'before' | 'after', string[]> {
  const { cluster, deployment } = allocation;
  const store = cluster.paths.compileCache;
  if (store === undefined) return { before: [], after: [] };
  return {
    before: [
      'phase caches',
      ...deployment.roles.map((role) => restore(role, store, allocation, launch)),
      ...(carriesCacheOver(deployment) ? ['prompts_stay_cached'] : []),
    ],
    after: ['publish_caches'],
  };
}
