import { cpSync, readFileSync } from 'node:fs';
import { join, resolve as resolvePath } from 'node:path';
import { formatManifest, manifestFile, manifestOf, readManifest } from '../../../cli/generate/manifest.js';
import type { Benchmark } from '../../../dsl/index.js';
import { resolve } from '../../../dsl/resolve/resolve.js';
import type { Allocation } from '../../../dsl/schema/allocation.js';
import { sha256 } from '../../../dsl/sha256.js';
import { parsePlan, planFile } from '../../../dsl/stored-plan.js';
import { render } from '../../../generators/index.js';
import { repository } from '../../support/requirements.js';
import { sandbox, writeFiles } from '../../support/sandbox.js';
import { furnish } from './furnish.js';
import type { Job } from './job.js';
import type { ExecOptions, Slurm } from './slurm.js';
import { writeTinyModel } from './tiny-model.js';

/** A folder with generated files, on a cluster that has what their profiles say. */
export class Project {
  constructor(
    private readonly slurm: Slurm,
    readonly folder: string,
    readonly allocations: readonly Allocation[],
  ) {}

  /** Gives an allocation's script to plain sbatch. Default: the first allocation. */
  submit(name = this.allocations[0]!.name, options: ExecOptions & { sbatch?: string[] } = {}): Promise<Job> {
    const { cluster } = this.allocations.find((allocation) => allocation.name === name)!;
    const args = [...(options.sbatch ?? []), join(this.folder, 'generated', cluster.name, `${name}.sbatch`)];
    return this.slurm.sbatch(args, resolvePath(this.folder, cluster.paths.runs), { cwd: this.folder, ...options });
  }

  /** Writes a file under generated/ as if generation had, so that a job accepts it. */
  plant(path: string, text: string): void {
    const out = join(this.folder, 'generated');
    const manifest = new Map(readManifest(out)).set(path, sha256(text));
    writeFiles(out, { [path]: text, [manifestFile]: formatManifest(manifest) });
  }

  /** Submits every allocation at once, and waits for them all. */
  runAll(options?: ExecOptions): Promise<Job[]> {
    return Promise.all(this.allocations.map(async ({ name }) => (await this.submit(name, options)).wait()));
  }

  /** Runs the real command line on the login node. */
  benchsmith(args: readonly string[], options: ExecOptions = {}) {
    return this.slurm.exec('node', [join(repository, 'cli/bin.js'), ...args], { cwd: this.folder, ...options });
  }
}

async function furnished(slurm: Slurm, folder: string, allocations: readonly Allocation[]): Promise<Project> {
  if (allocations.some(({ model }) => model.path?.startsWith('./.cache/tiny/'))) await writeTinyModel(folder);
  await furnish(slurm, allocations, folder);
  return new Project(slurm, folder, allocations);
}

/** Generates benchmarks or allocations into a folder, beside any other files. */
export function projectIn(
  slurm: Slurm,
  folder: string,
  given: readonly (Benchmark | Allocation)[],
  files: Record<string, string> = {},
): Promise<Project> {
  const allocations = given.flatMap((each) => ('stages' in each ? each : resolve(each)));
  writeFiles(folder, files);
  const rendered = render(allocations).files;
  const generated = [...rendered, manifestOf(rendered)];
  writeFiles(folder, Object.fromEntries(generated.map(({ path, text }) => [`generated/${path}`, text])));
  return furnished(slurm, folder, allocations);
}

/** Like `projectIn`, in a folder that is removed when the test ends. */
export function project(slurm: Slurm, given: readonly (Benchmark | Allocation)[], files?: Record<string, string>) {
  return projectIn(slurm, sandbox(), given, files);
}

/** A copy of the committed generated/ folder, with the allocations of one recipe file. */
export function committedProject(slurm: Slurm, recipe: string): Promise<Project> {
  const folder = sandbox();
  cpSync(join(repository, 'generated'), join(folder, 'generated'), { recursive: true });
  const plan = join(folder, 'generated', planFile);
  const allocations = parsePlan(readFileSync(plan, 'utf8'), plan).filter(({ source }) => source === recipe);
  return furnished(slurm, folder, allocations);
}
