import { groupBy } from '../../dsl/data.js';
import type { Group, Launch, Wanted } from '../../dsl/launch/launch.js';
import { setupFiles } from '../../dsl/launch/setup.js';
import { hostPath, type Text } from '../../dsl/launch/text.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { envOf } from './servers.js';
import { call, option, words } from './shell.js';

function sourceWords(packages: Wanted): string[] {
  if ('git' in packages)
    return [...packages.folders.flatMap((folder) => ['--build', folder]), `--rust-flags=${packages.rustFlags}`];
  return [...packages.requirements.flatMap((each) => ['--package', each]), ...(packages.alone ? ['--no-deps'] : [])];
}

export const packagesFolder = ({ cluster: { paths } }: Allocation): Text =>
  hostPath(paths.builds ?? `${paths.images}/builds`);

/** The groups that share each install, which runs as the first of them. */
export function installsOf({ groups }: Launch): (readonly [Group, ...Group[]])[] {
  const users = groups.filter(({ packages }) => packages);
  return [...groupBy(users, ({ image }) => image ?? '').values()];
}

/** One install for each image that needs packages, on the first node that runs that image. */
export function packageLines(allocation: Allocation, launch: Launch): string[] {
  const { packageIndex, containers } = allocation.cluster;
  const cache = packagesFolder(allocation);
  const processes = launch.phases.flatMap((phase) => phase.processes);
  return installsOf(launch).map((groups) => {
    const [first] = groups;
    const packages = first.packages!;
    const { node } = processes.find(({ group }) => group === first.name)!.nodes[0]!;
    const names = groups.map(({ name }) => name).join(',');
    // A build may have to add compilers to its container.
    const root = first.root || ('git' in packages && containers !== 'none') ? ['--root'] : [];
    return call(
      words('install_packages', packages.name, '--cache', cache, '--groups', names, '--node', node, ...root),
      ...setupFiles(allocation).map((file) => words('--after', file)),
      ...('git' in packages ? [words('--git', packages.git.repository, packages.git.revision)] : []),
      ...option('--index', packageIndex),
      ...envOf(first).use,
      words('--', ...sourceWords(packages)),
    );
  });
}
