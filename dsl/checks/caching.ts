import { carriesCacheOver } from '../assembly/worker-probes.js';
import type { Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { error, type Finding, warning } from '../finding.js';
import { wrapperOf } from '../frontends/index.js';
import type { Deployment } from '../schema/deployment.js';
import { isMeasured, searchOf } from '../schema/stage.js';
import { hasSeveralPoints, sweepsOf } from '../sweeps.js';

export function* prefixCaching(allocation: Subject): Iterable<Finding> {
  // Only the role that reads the prompt can skip part of it.
  const [reader] = allocation.servers;
  if (!reader?.prefixCaching || sweepsOf(allocation).length === 0) return;
  const at = reader.spelling('disable-radix-cache', 'enable-prefix-caching', 'kv_cache_config') ?? 'fixedSeq';
  yield warning(
    'prefix-caching',
    at,
    `${reader.role.name} caches prefixes, and seeded prompts repeat between warm-up and points, which inflates throughput.`,
    allocation.deployment.offload
      ? 'Offload needs that cache, so drop the offload or waive this.'
      : 'Turn prefix caching off.',
  );
}

/** What to say of servers that carry their cache over. Not every engine has a remedy. */
export function unflushable(deployment: Deployment): { cause: string; remedy?: string } {
  const wrapper = wrapperOf(deployment);
  return {
    cause: `${wrapper ? `Under ${wrapper.title}, ` : ''}${deployment.engine}'s cache cannot be flushed`,
    remedy: wrapper ? undefined : engines[deployment.engine].flushRemedy?.(deployment),
  };
}

/** A code of its own, since accepting a cache within a point is not accepting one across points. */
export function* unflushedCache(allocation: Subject): Iterable<Finding> {
  const { deployment } = allocation;
  const loads = allocation.stages.filter(isMeasured);
  if (!hasSeveralPoints(loads) || !carriesCacheOver(deployment)) return;
  // A plain sweep gets a job for each point instead. These cannot, and would report a false figure.
  const mustShare = loads.some(({ search, part }) => search ?? part);
  const { cause, remedy = 'Turn caching off, or give each concurrency a benchmark of its own.' } =
    unflushable(deployment);
  yield (mustShare && !('no-cache-flush' in allocation.waivers) ? error : warning)(
    'no-cache-flush',
    loads.some(searchOf) ? 'search' : 'conc',
    `${cause} between points, so each finds the prompts of those before it.`,
    remedy,
  );
}

export function* uncachedReplay(allocation: Subject): Iterable<Finding> {
  const [reader] = allocation.servers;
  if (!reader || reader.prefixCaching || !allocation.stages.some(({ kind }) => kind === 'agentic')) return;
  yield warning(
    'prefix-caching',
    reader.spelling('disable-radix-cache', 'no-enable-prefix-caching', 'kv_cache_config') ?? 'agentic',
    `${reader.role.name} caches no prefixes, so every turn of a replay recomputes its whole conversation.`,
    'Leave prefix caching on.',
  );
}
