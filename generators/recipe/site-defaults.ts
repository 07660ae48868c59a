import { mapValues } from '../../dsl/data.js';
import { objectOf } from '../../dsl/flags/flag-set.js';
import { engines } from '../../dsl/engines/index.js';
import { nodeCounts } from '../../dsl/placement/place.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { directivesFor } from '../../dsl/slurm-request.js';

/** Spells out what the script asks of Slurm unbidden, and srtctl would not. */
export function withSiteDefaults(allocation: Allocation): Allocation {
  const { cluster, deployment, slurm, srt } = allocation;
  const gpusPerNode = cluster.gpu?.perNode ?? 0;
  const tasksPerNode = engines[deployment.engine].mpi ? Math.max(gpusPerNode, 1) : 1;
  const component = { nodes: nodeCounts(allocation).nodes, gpusPerNode, tasksPerNode };
  const raw = { ...objectOf(cluster.srt.default_sbatch_directives), ...objectOf(srt.sbatch_directives) };
  const directives = directivesFor(allocation, component, mapValues(raw, String));
  const isReadOnly = [cluster.slurm.srunOptions, slurm.srunOptions, objectOf(srt.srun_options)].some(
    (options) => 'container-readonly' in options,
  );
  const srunOptions = { ...cluster.slurm.srunOptions, ...(!isReadOnly && { 'container-writable': '' }) };
  return { ...allocation, cluster: { ...cluster, slurm: { ...cluster.slurm, directives, srunOptions } } };
}
