/** A job's own copy of its files, so that nothing done to the checkout can change it. */
import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { Problem } from '../../dsl/problem.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { sha256 } from '../../dsl/sha256.js';
import { formatPlan, planFile } from '../../dsl/stored-plan.js';
import type { GeneratedFile } from '../../generators/file.js';
import { render } from '../../generators/index.js';
import { runtimeFiles } from '../../generators/runtime.js';
import { runScript } from '../../generators/sbatch/run-script.js';
import { manifestOf } from '../generate/manifest.js';
import { projectOf, runsOf } from './find-jobs.js';
import { handoverFile } from './handover.js';
import { snapshotsFolder, submissionFile, type Via } from './submission.js';

export interface Snapshot {
  readonly allocation: Allocation;
  readonly folder: string;
  /** The script or recipe to submit. */
  readonly file: string;
  readonly project: string;
  readonly runs: string;
  /** Slurm directives of this submission alone. The plan leaves them out. */
  readonly directives?: Readonly<Record<string, string>>;
  /** For a job that is not generated from its allocation alone. */
  readonly files?: (relocated: Allocation) => readonly GeneratedFile[];
}

/** The project's own files that the allocation runs. */
function inputsOf({ deployment, stages }: Allocation): { kind: string; path: string }[] {
  const traces = stages.map((stage) => (stage.kind === 'agentic' && 'file' in stage.traces ? stage.traces.file : ''));
  return [
    { kind: 'setup script', path: deployment.setupScript ?? '' },
    ...traces.map((path) => ({ kind: 'trace file', path })),
  ].filter(({ path }) => path.startsWith('./'));
}

export function requireInputs(allocation: Allocation, project: string): void {
  for (const { kind, path } of inputsOf(allocation)) {
    const found = statSync(join(project, path), { throwIfNoEntry: false });
    if (found?.isFile() && (found.size > 0 || kind === 'setup script')) continue;
    throw new Problem(
      'missing-input',
      `${allocation.name} needs the ${kind} ${path}, which is ${found?.isFile() ? 'empty' : 'not a file'} in ${project}. ` +
        `Put it there, or correct the path in ${allocation.source}.`,
    );
  }
}

/** Points the allocation at copies of those files, and at the project as it is found here. */
function relocated({ allocation, folder, project, directives }: Snapshot): Allocation {
  const { cluster } = allocation;
  const slurm = { ...allocation.slurm, directives: { ...allocation.slurm.directives, ...directives } };
  const copies: Record<string, string> = {};
  for (const { path } of inputsOf(allocation)) {
    // Two workloads' traces may share a file name.
    copies[path] = join(folder, 'inputs', sha256(path).slice(0, 8), basename(path));
    mkdirSync(dirname(copies[path]), { recursive: true });
    if (!existsSync(copies[path])) copyFileSync(join(project, path), copies[path]);
  }
  return { ...allocation, copies, slurm, cluster: { ...cluster, paths: { ...cluster.paths, project } } };
}

const launchedPath = ({ cluster, name }: Allocation, via: Via): string =>
  `${cluster.name}/${name}.${{ sbatch: 'sbatch', srtctl: 'yaml', run: 'sh' }[via]}`;

/** The allocation's files. Throws if the one that `via` takes is not among them. */
export function filesFor(allocation: Allocation, via: Via, out?: string): readonly GeneratedFile[] {
  if (via === 'run') return [{ path: launchedPath(allocation, via), text: runScript(allocation) }, ...runtimeFiles()];
  const { files, findings } = render([allocation], out);
  if (!files.some(({ path }) => path === launchedPath(allocation, via))) {
    const reasons = findings.map(({ message }) => message).join(' ');
    const remedy = `Use --via ${via === 'sbatch' ? 'srtctl' : 'sbatch'}, or leave it out.`;
    throw new Problem('unsupported', `${allocation.name} cannot go through ${via}. ${reasons} ${remedy}`);
  }
  return files;
}

/** Generates the allocation afresh in its folder. Inputs that it already holds are kept. */
export function fill(snapshot: Snapshot, via: Via): void {
  const { allocation, folder, project } = snapshot;
  const here = relocated(snapshot);
  const files = snapshot.files?.(here) ?? filesFor(here, via, relative(project, folder));
  // The plan keeps the recipe's own paths, so that equal settings compare equal between jobs.
  const own: GeneratedFile[] = [
    { path: planFile, text: formatPlan([allocation]) },
    { path: 'project-root', text: `${project}\n` },
  ];
  for (const { path, text, executable } of [...files, ...own, manifestOf([...files, ...own])]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: executable ? 0o777 : 0o666 });
  }
}

/** The same snapshot, with fewer points. */
export function cutDown(snapshot: Snapshot, allocation: Allocation, via: Via): Snapshot {
  const smaller = { ...snapshot, allocation };
  fill(smaller, via);
  return smaller;
}

/** Chooses a new folder under the allocation's runs folder, which the compute nodes share. */
export function emptySnapshot(allocation: Allocation, out: string, via: Via): Snapshot {
  mkdirSync(join(runsOf(out, allocation), snapshotsFolder), { recursive: true });
  const runs = realpathSync(runsOf(out, allocation));
  const folder = join(runs, snapshotsFolder, `${allocation.name}.${randomUUID().slice(0, 8)}`);
  const file = join(folder, launchedPath(allocation, via));
  return { allocation, folder, file, project: realpathSync(projectOf(out)), runs };
}

/** Whether Slurm has it, or may have. */
export const isHandedOver = ({ folder }: Snapshot): boolean =>
  [handoverFile, submissionFile].some((file) => existsSync(join(folder, file)));

export function discard(snapshot: Snapshot): void {
  if (!isHandedOver(snapshot)) rmSync(snapshot.folder, { recursive: true, force: true });
}
