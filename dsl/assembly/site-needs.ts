import { wrapperOf } from '../frontends/index.js';
import type { SiteNeed } from '../launch/launch.js';
import { setupNeeds } from '../launch/setup.js';
import type { Allocation } from '../schema/allocation.js';

/** What a job needs that its cluster's profile leaves out. It still gets a script, which fails at once. */
export function siteNeeds(allocation: Allocation): SiteNeed[] {
  return [...setupNeeds(allocation), ...(wrapperOf(allocation.deployment)?.needs(allocation) ?? [])];
}
