/** sbatch lets its variables beat a script's directives, and a job's steps inherit the rest. */
import type { Allocation } from '../../dsl/schema/allocation.js';

/** How Slurm is reached. `squeue` and `scancel` obey the same ones, so they find the job. */
const reachesSlurm = /^SLURM_(CONF|CONF_SERVER|JWT|SACK_.*)$/;

/** Where a site sends a job and whom it bills, each with the option that it stands for. srtctl reads the last two. */
const siteDefaults: Readonly<Record<string, string>> = {
  SBATCH_ACCOUNT: 'account',
  SBATCH_PARTITION: 'partition',
  SBATCH_QOS: 'qos',
  SBATCH_RESERVATION: 'reservation',
  SBATCH_WCKEY: 'wckey',
  SLURM_CLUSTERS: 'clusters',
  SLURM_ACCOUNT: 'account',
  SLURM_PARTITION: 'partition',
};

function isStated({ cluster, slurm }: Allocation, option: string): boolean {
  const layers = [cluster.slurm, slurm, ...Object.values(cluster.hardware)];
  // Slurm takes any unambiguous start of an option's name.
  return layers.some(
    (layer) =>
      Reflect.get(layer, option) !== undefined || Object.keys(layer.directives).some((name) => option.startsWith(name)),
  );
}

/** `passEnv` can name a variable for the job's steps, but not one that would beat a directive. */
const isPassed = ({ cluster }: Allocation, name: string): boolean =>
  (cluster.passEnv ?? []).includes(name) && !name.startsWith('SBATCH_') && !siteDefaults[name];

/** The submitter's Slurm variables that a launch must not see, and those that fill a gap in the allocation. */
export function slurmVariablesFor(allocation: Allocation): { dropped: string[]; used: string[] } {
  const names = Object.keys(process.env)
    .filter((name) => /^(SBATCH|SLURM|SRUN)_/.test(name) && !reachesSlurm.test(name) && !isPassed(allocation, name))
    .sort();
  const used = names.filter((name) => siteDefaults[name] && !isStated(allocation, siteDefaults[name]));
  return { dropped: names.filter((name) => !used.includes(name)), used };
}

export function describeSlurmVariables(allocations: readonly Allocation[]): string[] {
  const all = allocations.map(slurmVariablesFor);
  const dropped = [...new Set(all.flatMap((each) => each.dropped))];
  const used = [...new Set(all.flatMap((each) => each.used))].map((name) => `${name}=${process.env[name]}`);
  const remedy = "To give a job such an option, add it to the profile's slurm.directives.";
  return [
    ...(dropped.length > 0 ? [`Ignoring ${dropped.join(', ')} from this shell. ${remedy}`] : []),
    ...(used.length > 0 ? [`Using ${used.join(', ')} from this shell, where the recipes set none.`] : []),
  ];
}
