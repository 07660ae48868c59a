/** What a job needs of its site and lacks. These are warnings, since its files can be written and reviewed all the same. */
import { subjectOf } from '../allocation.js';
import { siteNeeds } from '../assembly/site-needs.js';
import { blankMark, blanksOf } from '../blanks.js';
import { engines } from '../engines/index.js';
import { type Finding, warning } from '../finding.js';
import { dynamoKey } from '../frontends/dynamo/recipe.js';
import { wrapperOf } from '../frontends/index.js';
import { localWeights, withAliasResolved } from '../launch/paths.js';
import type { Allocation } from '../schema/allocation.js';
import { unknownAlias } from './workload.js';

/** The profile's values that only other jobs use. All the rest goes into every script. */
function isForOthers(allocation: Allocation, field: string, value: string): boolean {
  const { deployment, client } = allocation;
  const { roles, frontend, services } = deployment;
  if (field.startsWith('paths.models')) return value !== localWeights(allocation);
  if (field === 'packageIndex') return !wrapperOf(deployment) || frontend[dynamoKey]?.install === false;
  if (!field.startsWith('imageAliases')) return false;
  const users = [...roles, frontend, frontend.nginx ?? {}, ...services, client] as { image?: string }[];
  return !users.some(({ image }) => image && withAliasResolved(allocation, image) === value);
}

export function* siteBlanks(allocation: Allocation): Iterable<Finding> {
  for (const { field, cause } of siteNeeds(allocation))
    yield warning(
      'site-blank',
      'cluster',
      `${cause}, so the job cannot run yet.`,
      `Name that as ${field} of ${allocation.cluster.name}.`,
    );
  for (const { field, value } of blanksOf(allocation.cluster)) {
    if (isForOthers(allocation, field, value)) continue;
    yield warning(
      'site-blank',
      'cluster',
      `${field} of ${allocation.cluster.name} is still blank, so submit refuses the job.`,
      `Put the site's own value in place of the one with ${blankMark}.`,
    );
  }
}

export function* noWeights(allocation: Allocation): Iterable<Finding> {
  const { model, cluster, deployment } = allocation;
  const isElsewhere = engines[deployment.engine].fetchesWeights || localWeights(allocation) !== undefined;
  if (isElsewhere || model.id.includes('/')) return;
  yield warning(
    'no-weights',
    'model',
    `${model.id} is not a Hub id of the form owner/name, and ${cluster.name} has no folder for it, so submit refuses the job.`,
    "Add it to the cluster's paths.models, or give the model its Hub id.",
  );
}

/** Why the job would fail, or download a model that its site was meant to have. A blank cannot be waived. */
export function lacksOf(allocation: Allocation): Finding[] {
  const listsWeights = Object.keys(allocation.cluster.paths.models).length > 0;
  const downloads = [...noWeights(allocation), ...(listsWeights ? unknownAlias(subjectOf(allocation)) : [])];
  return [...siteBlanks(allocation), ...downloads.filter(({ code }) => !(code in allocation.waivers))];
}
