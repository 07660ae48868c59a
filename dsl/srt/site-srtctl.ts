/**
 * A script for a 1.x site follows 1.x only in what is adjusted here. Besides what docs/engines.md lists, it differs from
 * srtctl 1.0.68 in these ways.
 *
 * As in 2.x:
 * - sglang-router has --prometheus-port and --prometheus-host.
 * - TensorRT-LLM gets MASTER_ADDR and MASTER_PORT. It gets DYN_REQUEST_PLANE under Dynamo, and return_perf_metrics elsewhere.
 *
 * On purpose:
 * - --dump-config-to is under /logs. 1.0.68 names a host path that the container lacks.
 * - DYNAMO_VERSION and DYNAMO_WHEEL_NAME are not set. They are for srtctl's own installer.
 * - vLLM gets --served-model-name once. 1.0.68 repeats it.
 * - TRTLLM_EPLB_SHM_NAME is made from the job and the worker. 1.0.68's is random.
 * - SRT_AGG_ENDPOINTS of a lone trtllm-serve worker has port 8000. 1.0.68 names 6100, where nothing listens.
 * - Unlike either release, it waits for vLLM's workers before it starts their router, and probes each frontend behind nginx.
 */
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
