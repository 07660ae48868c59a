import { dynamoRelease } from '../frontends/dynamo/release.js';
import { Unsupported } from '../problem.js';
import { inConfigs } from './configs.js';
import type { Job } from './job.js';
import type { Group } from './launch.js';
import { seenPath } from './paths.js';
import type { Text } from './text.js';

const extraIndex = 'PIP_EXTRA_INDEX_URL';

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
  if (dynamo.commit) throw new Unsupported('only srtctl builds Dynamo from a commit. Name a version instead.');
  const version = dynamoRelease(dynamo)!;
  const { env, secrets } = allocation.deployment;
  if (version.includes('.dev') && !(extraIndex in env) && !secrets.includes(extraIndex))
    throw new Unsupported(`Dynamo ${version} is only on NVIDIA's index. Name that in ${extraIndex} with .jobEnv().`);
  const packages = ['ai-dynamo-runtime', 'ai-dynamo'].map((name) => `${name}==${version}`);
  // srtctl installs a wheel over the image's own packages, and changes none of the others.
  const options = ['--break-system-packages', '--quiet', ...(dynamo.wheel ? ['--no-deps'] : [])];
  return [['python3', '-m', 'pip', 'install', ...options, ...packages]];
}

/** What runs in a container before its worker or frontend. */
export function setupOf(job: Job): Pick<Group, 'setup' | 'root'> {
  const install = dynamoInstall(job);
  return { setup: [...setupScript(job), ...install], ...(install.length > 0 && { root: true }) };
}
