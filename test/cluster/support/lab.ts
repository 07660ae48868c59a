import { join } from 'node:path';
import { labProject } from '../../cli/jobs/lab.js';
import { furnish } from './furnish.js';
import { Job } from './job.js';
import { Project } from './project.js';
import type { ExecOptions, Slurm } from './slurm.js';

export const instant: ExecOptions = { standIns: ['engine', 'client', 'harness'] };

/** A project with recipes, so that `submit` works in it. */
export async function lab(slurm: Slurm, benchmarks: string, files?: Record<string, string>) {
  const { folder, allocations } = await labProject(benchmarks, files);
  await furnish(slurm, allocations, folder);
  const site = new Project(slurm, folder, allocations);
  return Object.assign(site, {
    /** The jobs whose run folders `submit` printed. */
    jobsIn: (stdout: string) =>
      [...stdout.matchAll(/runs\/(\d+)/g)].map(([, id]) => new Job(slurm, id!, join(folder, 'runs'))),
    status: async (...args: string[]) => JSON.parse((await site.benchsmith(['status', '--json', ...args])).stdout),
  });
}
