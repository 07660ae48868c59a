import { Unsupported } from '../problem.js';
import { inConfigs } from './configs.js';
import type { Job } from './job.js';
import type { Group } from './launch.js';
import { seenPath } from './paths.js';
import type { Text } from './text.js';

/** What srtctl installs when a recipe names no version. */
const defaultDynamo = '0.8.0';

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

function dynamoInstall({ dynamo, allocation }: Job): Text[][] {
  if (!dynamo || dynamo.install === false) return [];
  if (dynamo.commit ?? dynamo.wheel)
    throw new Unsupported(
      `only srtctl installs Dynamo from a ${dynamo.commit ? 'commit' : 'staged wheel'}. Name a version instead.`,
    );
  const version = dynamo.version ?? defaultDynamo;
  if (version.includes('.dev') && !('PIP_EXTRA_INDEX_URL' in allocation.deployment.env))
    throw new Unsupported(
      `Dynamo ${version} is only on NVIDIA's index. Name that in PIP_EXTRA_INDEX_URL with .jobEnv().`,
    );
  const packages = ['ai-dynamo-runtime', 'ai-dynamo'].map((name) => `${name}==${version}`);
  return [['python3', '-m', 'pip', 'install', '--break-system-packages', '--quiet', ...packages]];
}

/** What runs in a container before its worker or frontend. */
export function setupOf(job: Job): Pick<Group, 'setup' | 'root'> {
  const install = dynamoInstall(job);
  return { setup: [...setupScript(job), ...install], ...(install.length > 0 && { root: true }) };
}
