/** A job's own copy of its files, so that nothing done to the checkout can change it. */
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Allocation } from '../../dsl/schema/allocation.js';
import type { Stage } from '../../dsl/schema/stage.js';
import { formatPlan, planFile } from '../../dsl/stored-plan.js';
import { render } from '../../generators/index.js';
import { projectOf, runsOf } from './find-jobs.js';
import { snapshotsFolder } from './submission.js';

export interface Snapshot {
  readonly allocation: Allocation;
  readonly folder: string;
  readonly project: string;
  readonly runs: string;
}

/** Points the allocation at copies of the project's files that it runs, and at the project as it is found here. */
function relocated({ allocation, folder, project }: Snapshot): Allocation {
  const copyOf = (path: string): string => {
    if (!path.startsWith('./')) return path;
    const copy = join(folder, 'inputs', basename(path));
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(join(project, path), copy);
    return copy;
  };
  const { cluster, deployment, stages } = allocation;
  return {
    ...allocation,
    cluster: { ...cluster, paths: { ...cluster.paths, project } },
    deployment: { ...deployment, setupScript: deployment.setupScript && copyOf(deployment.setupScript) },
    stages: stages.map((stage): Stage => {
      const hasFile = stage.kind === 'agentic' && 'file' in stage.traces;
      return hasFile ? { ...stage, traces: { file: copyOf((stage.traces as { file: string }).file) } } : stage;
    }),
  };
}

function fill(snapshot: Snapshot): void {
  const { allocation, folder, project } = snapshot;
  const { files } = render([relocated(snapshot)], relative(project, folder));
  // The plan keeps the recipe's own paths, so that equal settings compare equal between jobs.
  const own = [
    { path: planFile, text: formatPlan([allocation]) },
    { path: 'project-root', text: `${project}\n` },
  ];
  for (const { path, text, executable } of [...files, ...(own as typeof files)]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: executable ? 0o777 : 0o666 });
  }
}

/** Generates the allocation afresh under its runs folder, which the compute nodes share. */
export function takeSnapshot(allocation: Allocation, out: string): Snapshot {
  mkdirSync(join(runsOf(out, allocation), snapshotsFolder), { recursive: true });
  const runs = realpathSync(runsOf(out, allocation));
  const folder = join(runs, snapshotsFolder, `${allocation.name}.${randomUUID().slice(0, 8)}`);
  const snapshot = { allocation, folder, project: realpathSync(projectOf(out)), runs };
  try {
    fill(snapshot);
  } catch (error) {
    discard(snapshot);
    throw error;
  }
  return snapshot;
}

export function discard({ folder }: Snapshot): void {
  rmSync(folder, { recursive: true, force: true });
}
