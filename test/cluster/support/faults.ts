import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import type { Benchmark } from '../../../dsl/index.js';
import { parseRunStatus } from '../../../dsl/schema/run-status.js';
import type { Job } from './job.js';
import { Project, projectIn } from './project.js';
import type { ExecOptions, Slurm } from './slurm.js';

type JobOptions = ExecOptions & { sbatch?: string[] };

/** Helpers for tests that run side by side on one cluster. Every project's path holds a space and a `%j`. */
export function faultLab(slurm: Slurm, sbatch: string[] = []) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'benchsmith-')));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  let projects = 0;

  const prepare = (benchmark: Benchmark, files?: Record<string, string>) =>
    projectIn(slurm, join(root, `project ${projects++} %j`), [benchmark], files);

  async function submit(given: Benchmark | Project, options: JobOptions = {}) {
    const project = given instanceof Project ? given : await prepare(given);
    const standIns = ['engine', 'router', 'client', 'harness'] as const;
    return project.submit(undefined, { standIns, cwd: root, sbatch, ...options });
  }

  /** What holds however a job ends: a valid status that agrees with Slurm's, and no process left on any node. */
  async function ended(job: Job) {
    await job.wait();
    const status = parseRunStatus(job.read('status.json'), 'status.json');
    expect(job.state === 'COMPLETED', job.output).toBe(status.state === 'passed');
    expect(await slurm.leftovers(job.id)).toEqual([]);
    return { job, ...status, outcomes: status.points.map((point) => point.status) };
  }

  const run = async (given: Benchmark | Project, options?: JobOptions) => ended(await submit(given, options));
  return { root, prepare, submit, ended, run };
}
