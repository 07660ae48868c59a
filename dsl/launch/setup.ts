import type { Allocation } from '../schema/allocation.js';
import type { Job } from './job.js';
import type { Group, Packages, SiteNeed } from './launch.js';
import { inConfigs, inputPath, isPath, seenPath } from './paths.js';
import { hostPath, logs, runtime, text, type Text } from './text.js';

const namesInConfigs = (script: string): string[] => [script, `patches/${script}`];

function setupScript({ allocation }: Job): Text[][] {
  const script = allocation.deployment.setupScript;
  if (script === undefined) return [];
  if (isPath(script)) return [['bash', seenPath(allocation, script)]];
  const places = namesInConfigs(script).flatMap((name) => [inConfigs(allocation.cluster, name) ?? name]);
  return [['bash', '-c', '[[ -f $1 ]] || shift; exec bash "$1"', 'bash', ...places]];
}

/** Where the host may have the setup script. */
export function setupFiles(allocation: Allocation): Text[] {
  const { configs } = allocation.cluster.paths;
  const script = allocation.deployment.setupScript;
  if (script === undefined) return [];
  if (isPath(script)) return [inputPath(allocation, script)];
  return configs ? namesInConfigs(script).map((name) => hostPath(`${configs}/${name}`)) : [];
}

export function setupNeeds(allocation: Allocation): SiteNeed[] {
  const script = allocation.deployment.setupScript;
  if (script === undefined || setupFiles(allocation).length > 0) return [];
  return [{ field: 'paths.configs', cause: `The setup script ${script} is in srt-slurm's configs folder` }];
}

/** What a container gets before its worker or frontend starts. */
export function setupOf(job: Job, group?: string, packages?: Packages): Pick<Group, 'setup' | 'root' | 'packages'> {
  const setup = setupScript(job);
  if (!packages) return { setup };
  // Where srtctl installs anything, its setup scripts run as root.
  if (!('own' in packages)) return { setup, packages, ...(setup.length > 0 && { root: true }) };
  const record = text`${logs}/installed-${packages.name}-${group ?? ''}.json`;
  return { setup: [...setup, ['python3', '-B', text`${runtime}/packages/present.py`, record, ...packages.own]] };
}
