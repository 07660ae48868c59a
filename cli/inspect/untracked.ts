/** The sweep workflow cleans its checkout before every job, and only what git tracks is left. */
import { posix } from 'node:path';
import { groupBy } from '../../dsl/data.js';
import type { Diagnostic } from '../../dsl/diagnostic.js';
import { projectInputs } from '../../dsl/launch/paths.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { trackedFiles } from '../review/git.js';

const cleaned = 'The sweep workflow removes what git does not track from its checkout';

export async function untrackedPaths(allocations: readonly Allocation[], project: string): Promise<Diagnostic[]> {
  const tracked = await trackedFiles(project);
  const isLost = (path: string): boolean => {
    const folder = posix.normalize(`${path}/`);
    return folder !== './' && !folder.startsWith('../') && !tracked.some((file) => `${file}/`.startsWith(folder));
  };
  const inputs = allocations.flatMap((allocation) => projectInputs(allocation).map((path) => ({ allocation, path })));
  const caches = allocations
    .filter(({ cluster }) => cluster.containers !== 'none' && cluster.paths.images.startsWith('./'))
    .map((allocation) => ({ allocation, path: allocation.cluster.paths.images }));
  const report = (uses: typeof inputs, outcome: (path: string) => string): Diagnostic[] =>
    [...groupBy(uses, ({ path }) => path)]
      .filter(([path]) => isLost(path))
      .map(([path, users]) => ({
        code: 'untracked-path',
        severity: 'warning',
        message: `${cleaned}, so ${outcome(path)}`,
        allocations: users.map(({ allocation }) => allocation.name),
      }));
  return [
    ...report(inputs, (path) => `jobs would not find ${path}. Commit it, or name a path outside the checkout.`),
    ...report(
      caches,
      (path) => `every job would fill ${path} anew. Set paths.images to a folder outside the checkout.`,
    ),
  ];
}
