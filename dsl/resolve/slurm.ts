import type { JobValues } from '../builder/options.js';
import type { Point } from '../builder/point.js';
import { merge } from '../data.js';
import type { Allocation } from '../schema/allocation.js';
import { cpuOptions, memoryOptions, namesAny } from '../slurm-request.js';
import type { Complete } from './complete.js';
import { jobChanges } from './layers.js';

type Options = Readonly<Record<string, string | undefined>>;

const removedBy = (changes: readonly (Options | undefined)[]): string[] =>
  changes.flatMap((change = {}) => Object.keys(change).filter((key) => change[key] === undefined));

/** The inherited options, without those that the benchmark removed or whose alternative it set. */
function remaining(
  inherited: Record<string, string>,
  own: Options,
  changes: readonly (Options | undefined)[],
): Record<string, string> {
  const displaced = [cpuOptions, memoryOptions]
    .filter((set) => namesAny(own, set))
    .flat()
    .filter((key) => !(key in own));
  const removed = removedBy(changes);
  return Object.fromEntries(
    Object.entries(inherited).filter(([key]) => !displaced.includes(key) && !removed.includes(key)),
  );
}

/** The benchmark's Slurm settings, and the cluster without those of its options that they rule out. */
export function slurmOf(spec: Complete, point: Point, job: JobValues): Pick<Allocation, 'cluster' | 'slurm'> {
  const { cluster, workload } = spec;
  const timeLimit = cluster.slurm.timeLimit ?? (workload.kind === 'agentic' ? '13:00:00' : '08:00:00');
  const slurm = merge<Allocation['slurm']>(
    { timeLimit, directives: {}, srunOptions: {}, readySeconds: 3600 },
    job.slurm ?? {},
  );
  const changes = jobChanges(
    spec.layers.filter(({ settings }) => 'slurm' in settings),
    point,
  );
  const directiveChanges = changes.map((each) => each.slurm?.directives);
  const directives = remaining(cluster.slurm.directives, slurm.directives, directiveChanges);
  const removedDirectives = [...new Set(removedBy(directiveChanges))].filter((key) => !(key in slurm.directives));
  const srunOptions = remaining(
    cluster.slurm.srunOptions,
    { ...slurm.directives, ...slurm.srunOptions },
    changes.map((each) => each.slurm?.srunOptions),
  );
  // A raw --time wins in the script, so cost ceilings and timeouts must follow it.
  const limit = slurm.directives.time ?? directives.time ?? slurm.timeLimit;
  return {
    slurm: { ...slurm, timeLimit: limit, ...(removedDirectives.length > 0 && { removedDirectives }) },
    cluster: { ...cluster, slurm: { ...cluster.slurm, directives, srunOptions } },
  };
}
