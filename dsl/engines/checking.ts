import { withAliasResolved } from '../checks/images.js';
import { error, warning } from '../finding.js';
import { isCatalogued } from '../flags/catalogue.js';
import { historyOf } from '../flags/history.js';
import { releasesOf } from '../flags/image-flags.js';
import { isStockBuild } from '../flags/image-version.js';
import type { Allocation } from '../schema/allocation.js';
import type { Role } from '../schema/deployment.js';

/** Whether the role runs a release as it was published. A setup script may patch or replace it. */
export function runsStockBuild(allocation: Allocation, { image }: Role): boolean {
  const { engine, setupScript } = allocation.deployment;
  return isCatalogued(engine) && !setupScript && isStockBuild(engine, withAliasResolved(allocation, image ?? ''));
}

/**
 * How to report what some releases refuse, if at all. An error cannot be waived, so it needs a known release, unpatched.
 * An image of no known release is taken to be like the newest.
 */
export function reportIfRefused(
  allocation: Allocation,
  role: Role,
  refuses: (release: string) => boolean,
): typeof error | undefined {
  const { engine } = allocation.deployment;
  if (!isCatalogued(engine)) return undefined;
  const releases = releasesOf(engine, withAliasResolved(allocation, role.image ?? ''));
  if (releases.length === 0) return refuses(historyOf(engine).releases.at(-1)!) ? warning : undefined;
  if (!releases.some(refuses)) return undefined;
  return releases.every(refuses) && runsStockBuild(allocation, role) ? error : warning;
}
