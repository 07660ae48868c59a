import { engines } from '../engines/index.js';
import { wrapperOf } from '../frontends/index.js';
import type { WorkerProbe } from '../launch/launch.js';
import type { Proofs } from '../launch/proofs.js';
import type { Allocation } from '../schema/allocation.js';
import type { Deployment } from '../schema/deployment.js';
import { forSiteSrtctl } from '../srt/site-srtctl.js';

/** What to ask of each `SRT_*_ENDPOINTS` entry between points: first a drain, then a flush. */
export function workerProbes(deployment: Deployment): WorkerProbe[] {
  return wrapperOf(deployment)?.workerProbes ?? engines[deployment.engine].workerProbes(deployment);
}

export function proofsOf(allocation: Allocation): Proofs {
  const { deployment } = allocation;
  const own = engines[deployment.engine].proofs(forSiteSrtctl(allocation));
  return wrapperOf(deployment)?.proofs(own) ?? own;
}

/** Whether a point would find the prompts of earlier ones cached. */
export function carriesCacheOver(deployment: Deployment): boolean {
  // Only the role that reads the prompt can skip part of it.
  const caches =
    deployment.offload !== undefined || engines[deployment.engine].read(deployment.roles[0]!).prefixCaching;
  // A drain only reads, so a probe that posts is the flush.
  return caches && workerProbes(deployment).every(({ body }) => body === undefined);
}
