import { Unsupported } from '../problem.js';
import type { Job } from './job.js';
import type { Group } from './launch.js';
import { inConfigs, seenPath } from './paths.js';
import type { Text } from './text.js';

function setupScript({ allocation }: Job): Text[][] {
  const script = allocation.deployment.setupScript;
  if (script === undefined) return [];
  if (/^\.?\//.test(script)) return [['bash', seenPath(allocation, script)]];
  const places = [script, `patches/${script}`]
    .map((name) => inConfigs(allocation.cluster, name))
    .filter((place) => place !== undefined);
  if (places.length === 0)
    throw new Unsupported(`the setup script ${script} is one of srtctl's own. Name their folder in paths.configs.`);
  return [['bash', '-c', '[[ -f $1 ]] || shift; exec bash "$1"', 'bash', ...places]];
}

/** What runs in a container before its worker or frontend. */
export function setupOf(job: Job, install: Text[][] = []): Pick<Group, 'setup' | 'root'> {
  return { setup: [...setupScript(job), ...install], ...(install.length > 0 && { root: true }) };
}
