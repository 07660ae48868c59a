/** How Dynamo gets into a container. */
import { objectOf } from '../../flags/flag-set.js';
import type { Packages, SiteNeed } from '../../launch/launch.js';
import type { Allocation } from '../../schema/allocation.js';
import { dynamoRepository } from './recipe.js';
import { dynamoRelease } from './release.js';

const distributions = ['ai-dynamo-runtime', 'ai-dynamo'];
/** The day of the first nightly on pip's own index. */
const firstPublicNightly = 20260813;
const extraIndex = 'PIP_EXTRA_INDEX_URL';

export function dynamoPackages({ deployment, srt }: Allocation): Packages {
  const { dynamo = {} } = deployment.frontend;
  const name = 'dynamo';
  if (dynamo.install === false) return { name, own: distributions };
  const revision = objectOf(srt.dynamo).top_of_tree ? 'HEAD' : dynamo.commit;
  if (revision) {
    const git = { repository: dynamo.repository ?? dynamoRepository, revision };
    return { name, git, folders: ['lib/bindings/python', '.'], rustFlags: '--cfg tokio_unstable' };
  }
  const requirements = distributions.map((each) => `${each}==${dynamoRelease(dynamo)}`);
  // srtctl installs a wheel over the image's own packages, and changes none of the others.
  return { name, requirements, alone: dynamo.wheel !== undefined };
}

export function dynamoNeeds({ cluster, deployment }: Allocation): SiteNeed[] {
  const { env, secrets, roles, frontend } = deployment;
  const version = dynamoRelease(frontend.dynamo);
  const isOldNightly = Number(/\.dev(\d+)/.exec(version ?? '')?.[1]) < firstPublicNightly;
  const variables = [...secrets, ...(cluster.passEnv ?? []), ...Object.keys({ ...env, ...roles[0]?.env })];
  if (!isOldNightly || cluster.packageIndex || variables.includes(extraIndex)) return [];
  return [{ field: 'packageIndex', cause: `Dynamo ${version} is only on NVIDIA's package index` }];
}
