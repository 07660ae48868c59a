import type { Subject } from '../../engines/engine.js';
import { placeOf } from '../../engines/vllm/transfer-checks.js';
import { transferOf } from '../../engines/vllm/transfer.js';
import { error, type Finding, warning } from '../../finding.js';
import { objectOf } from '../../flags/flag-set.js';
import { isBefore } from '../../flags/image-version.js';
import type { Json } from '../../schema/values.js';
import { dynamoHas, dynamoRelease, isChosenRaw, usesNats } from './release.js';

export function* dynamoTooOld({ cluster, deployment, srt }: Subject): Iterable<Finding> {
  const { engine, engineOptions: knobs, frontend, roles } = deployment;
  const { dynamo } = frontend;
  if (isChosenRaw(srt)) return;
  const lacks = (feature: Parameters<typeof dynamoHas>[1]): boolean => dynamoHas(dynamo, feature) === false;
  const fails = (cause: string, remedy: string): Finding =>
    error('dynamo-release', 'frontend', `Dynamo ${dynamoRelease(dynamo)} ${cause}.`, remedy);

  if (engine === 'vllm' && roles.length > 1 && lacks('vllmModeFlag'))
    yield fails("has no --disaggregation-mode, so vLLM's workers exit at once", 'Use 1.0.0 or later.');
  const usesMooncake = engine === 'vllm' && roles.some((role) => transferOf(role, deployment)?.transfer === 'mooncake');
  if (usesMooncake && roles.length > 1 && lacks('vllmMooncake'))
    yield fails("speaks only NIXL's protocol to vLLM, so Mooncake moves no KV cache", 'Use 1.3.1 or later.');
  // srtctl 1.x always starts NATS, and never passes --publish-metrics.
  if (cluster.srtLayout === 'legacy') return;
  const publishes = engine === 'trtllm' && knobs.publish_metrics !== false && !knobs.publish_events_and_metrics;
  if (publishes && lacks('publishMetricsFlag'))
    yield fails(
      'has no --publish-metrics, so the workers exit at once',
      "Use 1.6.0 or later, or .engine('trtllm', { publish_metrics: false }).",
    );
  // Before 1.0, only the KV router publishes events.
  const sendsEvents = !dynamoRelease(dynamo)?.startsWith('0.') || frontend.flags['router-mode'] === 'kv';
  // A raw list replaces the services that the typed settings declare.
  const raw = Array.isArray(srt.services) && srt.services.map((service: Json) => objectOf(service).type);
  const hasNats = raw ? [...raw, dynamo?.requestPlane, dynamo?.eventPlane].includes('nats') : usesNats(deployment);
  if (sendsEvents && lacks('eventsWithoutNats') && dynamo?.eventPlane !== 'zmq' && !hasNats)
    yield fails(
      'sends its events through NATS, which is not started',
      raw ? 'Add it to the raw services.' : 'Set dynamo: { nats: true }.',
    );
}

/** The last release of Dynamo that was read. It sends decode the worker's engine id, where each replica has its own. */
const lastWithoutReplicaIds = '1.6.1';

export function* mooncakeReplicas(allocation: Subject): Iterable<Finding> {
  const { deployment, srt } = allocation;
  const [prefill, decode] = allocation.servers;
  if (!prefill || !decode || deployment.engine !== 'vllm') return;
  if (prefill.layout.dp === 1 || transferOf(prefill.role, deployment)?.transfer !== 'mooncake') return;
  const release = isChosenRaw(srt) || deployment.setupScript ? undefined : dynamoRelease(deployment.frontend.dynamo);
  yield (release && !isBefore(lastWithoutReplicaIds, release) ? error : warning)(
    'transfer-layout',
    placeOf(prefill),
    `Dynamo, up to ${lastWithoutReplicaIds} at least, does not tell decode which of prefill's ${prefill.layout.dp} replicas to ask, so Mooncake moves no KV cache.`,
    "Use .transfer('nixl'), the vllm-router frontend, or prefill workers without DP attention.",
  );
}
