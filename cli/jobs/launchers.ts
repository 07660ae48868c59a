/** The ways to hand a snapshot to Slurm. */
import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { defaultHubHome } from '../../dsl/assembly/hub.js';
import { unlessEmpty } from '../../dsl/data.js';
import { Problem } from '../../dsl/problem.js';
import { uncachedRecipe } from '../../generators/index.js';
import { type After, directivesToWait, ownDirective, stillAwaited, stranded } from './saving/after.js';
import { submittedJobs } from './find-jobs.js';
import { type Handover, outputIn, recordJob, removeHandover, writeHandover } from './handover.js';
import type { Job } from './job.js';
import { call, type CallOptions, isWithoutSlurm, queue } from './slurm.js';
import { slurmVariablesFor } from './slurm-variables.js';
import { fill, isHandedOver, type Snapshot } from './snapshot.js';
import type { Submission, Via } from './submission.js';

export interface LaunchOptions extends Pick<Submission, 'overrides'> {
  readonly via: Exclude<Via, 'run'>;
  readonly jobName?: string;
  /** The jobs that it waits for. If one has already failed, it is not submitted. */
  readonly after?: readonly After[];
  /** Nodes to keep off, besides those that the allocation excludes. */
  readonly exclude?: readonly string[];
}

/** Returns the job's id. */
type Launcher = (snapshot: Snapshot, handover: Handover, options: CallOptions) => Promise<string>;

function jobIdIn(output: string, pattern: RegExp): string {
  const id = [...output.matchAll(pattern)].at(-1)?.[1];
  if (id) return id;
  throw new Problem('no-job-id', `The answer names no job:\n${output}`);
}

const sbatch: Launcher = async ({ file, runs }, { jobName, output }, options) => {
  const outputs = output ? [`--output=${join(runs, output).replaceAll('%', '%%')}`] : [];
  const { stdout, stderr } = await call('sbatch', ['--parsable', `--job-name=${jobName}`, ...outputs, file], options);
  if (stderr) console.error(stderr);
  // A site's wrapper may print lines of its own, and a federation adds ";cluster".
  return jobIdIn(stdout, /^(\d+)(;\S+)?$/gm);
};

const srtctl: Launcher = async ({ allocation, file, project, runs }, { jobName }, options) => {
  if (allocation.cluster.paths.compileCache) console.error(`${allocation.name}: ${uncachedRecipe}`);
  // srtctl makes no folder that a recipe mounts.
  const hubHome = defaultHubHome(allocation);
  if (hubHome) mkdirSync(resolve(project, hubHome.host), { recursive: true });
  // srtctl names a job after RUNNER_NAME.
  const env = { ...options.env, SRTSLURM_CONFIG: join(dirname(file), 'srtslurm.yaml'), RUNNER_NAME: jobName };
  const { stdout } = await call('srtctl', ['apply', '-f', file, '-o', runs, '--json'], { ...options, env });
  return jobIdIn(stdout, /"slurm_job_id": ?"(\d+)"/g);
};

const launchers: Record<LaunchOptions['via'], Launcher> = { sbatch, srtctl };

/** After these, a busy controller may still act on the request. */
const lostAnswer = /timed? ?out|zero bytes|connect|communicat|socket|(send|receive) failure|killed/i;

/** A launcher that fails may have queued its job all the same. The note is removed only if it surely has not. */
async function afterFailure({ allocation, folder, runs }: Snapshot, failure: Problem): Promise<Job> {
  if (!isWithoutSlurm(failure)) {
    const jobs = await queue().catch(() => undefined);
    const isRefusal = failure.code === 'refused' && !lostAnswer.test(failure.message);
    // Slurm lists a job for which it has no fitting nodes as failed, though it refused it.
    const taken = new Map([...(jobs ?? [])].filter(([, { state }]) => !isRefusal || state !== 'FAILED'));
    const job = jobs && submittedJobs(runs, taken).find(({ submitted }) => submitted?.snapshot === folder);
    if (job) {
      console.error(`${failure.message}\nSlurm has the job all the same.`);
      return job;
    }
    if (!jobs || !isRefusal) {
      const remedy = '`benchsmith status` shows it if so, and the same command with --resume submits it if not.';
      throw new Problem(failure.code, `${failure.message}\nSlurm may have taken ${allocation.name}. ${remedy}`);
    }
  }
  removeHandover(folder);
  throw failure;
}

export async function launch(snapshot: Snapshot, options: LaunchOptions): Promise<Job> {
  const { allocation, folder, project } = snapshot;
  const { via, overrides, jobName = allocation.name, exclude = [] } = options;
  const after = unlessEmpty(await stillAwaited(snapshot, options.after));
  const directives = {
    ...(after && directivesToWait(allocation, after)),
    ...(exclude.length > 0 && { exclude: [...ownDirective(allocation, 'exclude'), ...exclude].join(',') }),
  };
  if (unlessEmpty(directives)) fill({ ...snapshot, directives }, via);
  const hasOwnOutput = 'output' in { ...allocation.cluster.slurm.directives, ...allocation.slurm.directives };
  const output = via === 'sbatch' && !hasOwnOutput ? outputIn(folder) : undefined;
  const submittedAt = Date.now() / 1000;
  const handover: Handover = { version: 1, name: allocation.name, jobName, via, submittedAt, overrides, output, after };
  const env = Object.fromEntries(slurmVariablesFor(allocation).dropped.map((name) => [name, undefined]));
  writeHandover(folder, { ...handover, launchingOn: hostname() });
  try {
    const jobId = await launchers[via](snapshot, handover, { cwd: project, env });
    return recordJob(folder, handover, jobId);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    writeHandover(folder, handover);
    return afterFailure(snapshot, error).catch(async (failure: Problem) => {
      if (failure.code !== 'refused' || isHandedOver(snapshot)) throw failure;
      // Slurm may refuse a dependency on a job that has failed since we looked.
      await stillAwaited(snapshot, options.after);
      if (exclude.length === 0) throw failure;
      throw new Problem(
        stranded,
        `${allocation.name} was not submitted without ${exclude.join(', ')}: ${failure.message}`,
      );
    });
  }
}
