/** Slurm's client commands. */
import { userInfo } from 'node:os';
import { execa } from 'execa';
import { Problem } from '../../dsl/problem.js';

/** What Slurm knows of a job. */
export interface SlurmJob {
  readonly id: string;
  /** Such as `PENDING` or `NODE_FAIL`. */
  readonly state: string;
  readonly name: string;
  /** Why it waits, and the script that was submitted. Accounting keeps neither. */
  readonly reason?: string;
  readonly script?: string;
  /** Unix seconds. */
  readonly submittedAt?: number;
}

const endStates = /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|REVOKED|TIMEOUT)$/;
export const hasEnded = (state: string): boolean => endStates.test(state);

/** Job names and paths may hold any printable character. */
const separator = '\x1f';

export interface CallOptions {
  readonly cwd?: string;
  /** Changes to this process's variables. `undefined` removes one. */
  readonly env?: Readonly<Record<string, string | undefined>>;
}

/** What a client says before it has sent anything, if it finds no slurm.conf. */
const unconfigured = /fatal: (Could not establish a configuration source|Unable to process configuration file)/;

/** Whether a call failed for want of any Slurm to ask, and so had no effect. */
export const isWithoutSlurm = ({ code }: Problem): boolean => code === 'missing-program' || code === 'no-slurm';

export const withoutSlurm = 'Without Slurm, `benchsmith run --url` measures a server that you start.';

/** Runs a program and returns its output. A refusal is thrown in the program's own words. */
export async function call(
  program: string,
  args: readonly string[],
  options: CallOptions = {},
): Promise<{ stdout: string; stderr: string }> {
  // Detached, so that Ctrl-C cannot come between Slurm accepting a job and our learning its id.
  const result = await execa(program, args, { ...options, reject: false, detached: true, stdin: 'ignore' });
  const otherwise = program === 'sbatch' ? ` ${withoutSlurm}` : '';
  if (result.code === 'ENOENT') {
    throw new Problem(
      'missing-program',
      `${program} is not on the PATH. Run this on a login node that has it.${otherwise}`,
    );
  }
  if (result.failed) {
    const words = [result.stderr, result.stdout].filter(Boolean).join('\n') || result.shortMessage;
    if (unconfigured.test(result.stderr))
      throw new Problem(
        'no-slurm',
        `Slurm cannot be reached from here. Run this on a login node.${otherwise}\n${program} said:\n${words}`,
      );
    throw new Problem('refused', `${program} ${result.signal ? 'was killed, and ' : ''}said:\n${words}`);
  }
  return result;
}

function parseJobs(output: string): Map<string, SlurmJob> {
  const jobs = new Map<string, SlurmJob>();
  for (const line of output.split('\n')) {
    const [component = '', state = '', name, reason, script, time] = line.split(separator);
    // A heterogeneous job is listed as 12+0, 12+1. The first runs the script.
    const id = /^(\d+)(\+0)?$/.exec(component.trim())?.[1];
    // sacct writes "CANCELLED by 1000".
    if (!id || name === undefined) continue;
    const submittedAt = time ? Number(time) : undefined;
    jobs.set(id, { id, state: state.replace(/ .*/, ''), name, reason, script, submittedAt });
  }
  return jobs;
}

/** This user's jobs by id, in one request. The controller forgets a job a few minutes after its end. */
export async function queue(): Promise<Map<string, SlurmJob>> {
  const format = ['%i', '%T', '%j', '%r', '%o', '%V'].join(separator);
  const args = ['--noheader', '--all', '--states=all', `--user=${userInfo().uid}`, `--format=${format}`];
  // A user's own defaults for squeue would hide jobs.
  const defaults = Object.keys(process.env).filter((name) => name.startsWith('SQUEUE_'));
  const env = { ...Object.fromEntries(defaults.map((name) => [name, undefined])), SLURM_TIME_FORMAT: '%s' };
  return parseJobs((await call('squeue', args, { env })).stdout);
}

/** Jobs that the controller has forgotten. It is empty on a site with no accounting. */
export async function history(ids: readonly string[]): Promise<Map<string, SlurmJob>> {
  if (ids.length === 0) return new Map();
  const args = [
    '--noheader',
    '--allocations',
    '--parsable2',
    `--delimiter=${separator}`,
    '--format=JobID,State,JobName',
  ];
  const found = await call('sacct', [...args, `--jobs=${ids.join(',')}`]).catch(() => ({ stdout: '' }));
  return parseJobs(found.stdout);
}
