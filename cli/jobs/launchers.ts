/** The ways to hand a snapshot to Slurm. */
import { join, relative } from 'node:path';
import { Problem } from '../../dsl/problem.js';
import { runFolderName } from './job.js';
import { call } from './slurm.js';
import type { Snapshot } from './snapshot.js';
import type { Submission } from './submission.js';

interface Launcher {
  /** Of the generated file that it takes. */
  readonly extension: string;
  launch(file: string, jobName: string, snapshot: Snapshot): Promise<Pick<Submission, 'jobId' | 'folder' | 'output'>>;
}

function noJobId(program: string, output: string): Problem {
  return new Problem('no-job-id', `${program} named no job. Look for one with squeue. It said:\n${output}`);
}

const sbatch: Launcher = {
  extension: 'sbatch',
  async launch(file, jobName, { allocation, folder, project, runs }) {
    const hasOwnOutput = 'output' in { ...allocation.cluster.slurm.directives, ...allocation.slurm.directives };
    const output = hasOwnOutput ? undefined : join(folder, 'slurm.out');
    const options = [`--job-name=${jobName}`, ...(output ? [`--output=${output.replaceAll('%', '%%')}`] : [])];
    const { stdout, stderr } = await call('sbatch', ['--parsable', ...options, file], { cwd: project });
    if (stderr) console.error(stderr);
    // A site's wrapper may print lines of its own, and a federation adds ";cluster".
    const jobId = [...stdout.matchAll(/^(\d+)(;\S+)?$/gm)].at(-1)?.[1];
    if (!jobId) throw noJobId('sbatch', stdout);
    return { jobId, folder: runFolderName(jobId, allocation.name), output: output && relative(runs, output) };
  },
};

const srtctl: Launcher = {
  extension: 'yaml',
  async launch(file, jobName, { project, runs }) {
    const env = { SRTSLURM_CONFIG: join(file, '../srtslurm.yaml'), RUNNER_NAME: jobName };
    const { stdout } = await call('srtctl', ['apply', '-f', file, '-o', runs, '--json'], { cwd: project, env });
    const jobId = /"slurm_job_id": ?"(\d+)"/.exec(stdout)?.[1];
    if (!jobId) throw noJobId('srtctl', stdout);
    return { jobId, folder: jobId, output: join(jobId, 'logs', `sweep_${jobId}.log`) };
  },
};

export const launchers: Record<Submission['via'], Launcher> = { sbatch, srtctl };
