import type { JobValues } from '../builder/options.js';
import { merge } from '../data.js';
import type { Allocation } from '../schema/allocation.js';
import type { Complete } from './complete.js';

/** Slurm refuses two options of one set together. */
const alternatives = [
  ['cpus-per-task', 'cpus-per-gpu'],
  ['mem', 'mem-per-cpu', 'mem-per-gpu'],
];

function yieldingTo(own: object, inherited: Readonly<Record<string, string>>): Record<string, string> {
  const displaced = alternatives.flatMap((set) =>
    set.some((key) => key in own) ? set.filter((key) => !(key in own)) : [],
  );
  return Object.fromEntries(Object.entries(inherited).filter(([key]) => !displaced.includes(key)));
}

/** The benchmark's Slurm settings, and the cluster without those of its options that they rule out. */
export function slurmOf({ cluster, workload }: Complete, job: JobValues): Pick<Allocation, 'cluster' | 'slurm'> {
  const timeLimit = cluster.slurm.timeLimit ?? (workload.kind === 'agentic' ? '13:00:00' : '08:00:00');
  const slurm = merge<Allocation['slurm']>(
    { timeLimit, directives: {}, srunOptions: {}, readySeconds: 3600 },
    job.slurm ?? {},
  );
  const directives = yieldingTo(slurm.directives, cluster.slurm.directives);
  const srunOptions = yieldingTo({ ...slurm.directives, ...slurm.srunOptions }, cluster.slurm.srunOptions);
  return { slurm, cluster: { ...cluster, slurm: { ...cluster.slurm, directives, srunOptions } } };
}
