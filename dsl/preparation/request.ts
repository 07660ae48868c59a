/** What a job that prepares others asks of Slurm. */
import { omit } from '../flags/flag-set.js';
import type { Allocation } from '../schema/allocation.js';
import { memoryOptions, namesAny } from '../slurm-request.js';

/** Options that size a job for GPUs. */
const sizing =
  /gpu|^(gres|tres-|segment|switches|exclusive|nodes$|nodelist|ntasks|cpus-per|mincpus|mem$|mem-per|time|array|licenses)/;
/** Options that belong to the GPUs' own partition. */
const placing = /^(partition|constraint|prefer|reservation|qos)$/;

/** Slurm's defaults may be one CPU and too little memory to pack an image or build Dynamo. */
const share = { cpus: '8', memory: '32G' };

/** The allocation's cluster and Slurm settings, for one node with no GPU that other jobs may share. */
export function requestOf({ cluster, slurm }: Allocation): Pick<Allocation, 'cluster' | 'slurm'> {
  const { partition, directives = {}, timeLimit } = cluster.prepare ?? {};
  const movesAway = (partition ?? directives.partition) !== undefined;
  const isDropped = (name: string): boolean => sizing.test(name) || (movesAway && placing.test(name));
  const srunOptions = omit({ ...cluster.slurm.srunOptions, ...slurm.srunOptions }, isDropped);
  const own = {
    ...omit({ ...cluster.slurm.directives, ...slurm.directives }, isDropped),
    ...(cluster.gpu && { 'cpus-per-task': share.cpus }),
    ...(cluster.gpu && !namesAny(directives, memoryOptions) && { mem: share.memory }),
    ...directives,
  };
  return {
    cluster: { ...cluster, slurm: { ...cluster.slurm, exclusive: false, directives: {}, srunOptions: {} } },
    slurm: {
      account: slurm.account,
      partition: partition ?? slurm.partition,
      timeLimit: directives.time ?? timeLimit ?? cluster.slurm.timeLimit ?? '04:00:00',
      directives: own,
      srunOptions,
      readySeconds: 600,
    },
  };
}
