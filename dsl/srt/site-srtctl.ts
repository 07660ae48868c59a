import { engines } from '../engines/index.js';
import type { Allocation } from '../schema/allocation.js';

/** Spells out where the site's srtctl 1.x departs from 2.x, so that script and recipe still start the same thing. */
export function forSiteSrtctl(allocation: Allocation): Allocation {
  const { cluster, deployment } = allocation;
  if (cluster.srtLayout !== 'legacy') return allocation;
  const legacy = engines[deployment.engine].srt?.legacy;
  const changed = { ...deployment, ...legacy?.adjust?.(deployment) };
  const engineOptions = { ...legacy?.fixed, ...changed.engineOptions };
  return { ...allocation, deployment: { ...changed, engineOptions } };
}
