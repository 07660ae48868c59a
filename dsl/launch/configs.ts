import type { Cluster } from '../schema/cluster.js';
import type { Launch } from './launch.js';
import { hostPath, text, type Text } from './text.js';

/** Where srtctl mounts its own `configs/`, and so where recipes expect it. */
const mountPoint = '/configs';

/** A file in the cluster's configs folder, as a process sees it. Nothing, if the cluster names no such folder. */
export function inConfigs({ paths, containers }: Cluster, name: string): Text | undefined {
  return paths.configs && text`${containers === 'none' ? hostPath(paths.configs) : mountPoint}/${name}`;
}

export function configsMount({ paths, containers }: Cluster): Launch['mounts'] {
  return paths.configs && containers !== 'none' ? [{ host: hostPath(paths.configs), container: mountPoint }] : [];
}
