/** The ways to hand a snapshot to Slurm. */
import { dirname, join, relative } from 'node:path';
import { Problem } from '../../dsl/problem.js';
import { runFolderName } from './job.js';
import { call } from './slurm.js';
import type { Snapshot } from './snapshot.js';
import type { Submission, Via } from './submission.js';

type Launched = Pick<Submission, 'jobId' | 'folder' | 'output'>;

function jobIdIn(output: string, pattern: RegExp): string {
  const id = [...output.matchAll(pattern)].at(-1)?.[1];
  if (id) return id;
  throw new Problem('no-job-id', `The answer names no job, so look for one with squeue:\n${output}`);
}

async function sbatch({ allocation, folder, file, project, runs }: Snapshot, jobName: string): Promise<Launched> {
  const hasOwnOutput = 'output' in { ...allocation.cluster.slurm.directives, ...allocation.slurm.directives };
  const output = hasOwnOutput ? undefined : join(folder, 'slurm.out');
  const options = [`--job-name=${jobName}`, ...(output ? [`--output=${output.replaceAll('%', '%%')}`] : [])];
  const { stdout, stderr } = await call('sbatch', ['--parsable', ...options, file], { cwd: project });
  if (stderr) console.error(stderr);
  // A site's wrapper may print lines of its own, and a federation adds ";cluster".
  const jobId = jobIdIn(stdout, /^(\d+)(;\S+)?$/gm);
  return { jobId, folder: runFolderName(jobId, allocation.name), output: output && relative(runs, output) };
}

async function srtctl({ file, project, runs }: Snapshot, jobName: string): Promise<Launched> {
  // srtctl names a job after RUNNER_NAME.
  const env = { SRTSLURM_CONFIG: join(dirname(file), 'srtslurm.yaml'), RUNNER_NAME: jobName };
  const { stdout } = await call('srtctl', ['apply', '-f', file, '-o', runs, '--json'], { cwd: project, env });
  const jobId = jobIdIn(stdout, /"slurm_job_id": ?"(\d+)"/g);
  return { jobId, folder: jobId, output: join(jobId, 'logs', `sweep_${jobId}.log`) };
}

export const launchers: Record<Via, (snapshot: Snapshot, jobName: string) => Promise<Launched>> = { sbatch, srtctl };
