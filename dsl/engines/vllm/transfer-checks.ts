/** Whether vLLM's workers can hand over their KV cache. */
import { error, type Finding, warning } from '../../finding.js';
import { isBefore } from '../../flags/image-version.js';
import { dynamoRelease, isChosenRaw } from '../../frontends/dynamo/release.js';
import type { Allocation } from '../../schema/allocation.js';
import { type Server, serversOf } from '../../servers.js';
import { reportIfRefused } from '../checking.js';
import { transferOf } from './transfer.js';

const placeOf = ({ spelling }: Server): string => spelling('kv-transfer-config', 'connector') ?? 'transfer';

export function* connectorMismatch(allocation: Allocation): Iterable<Finding> {
  const [prefill, decode] = serversOf(allocation, 'vllm');
  if (!prefill || !decode) return;
  const [sender, receiver] = [prefill, decode].map(({ role }) => transferOf(role, allocation.deployment));
  if (!sender || !receiver) return;
  const remedy = 'Choose the connector once, with .transfer().';
  if (sender.transfer !== receiver.transfer) {
    const cause = `prefill sends its KV cache with ${sender.transfer}, but decode expects it with ${receiver.transfer}.`;
    yield error('kv-mismatch', placeOf(decode), cause, remedy);
  } else if (sender.transfer === 'mooncake' && (sender.kvRole === 'kv_consumer' || receiver.kvRole === 'kv_producer')) {
    const cause = 'Mooncake moves no KV cache if the kv_role of prefill is kv_consumer, or that of decode kv_producer.';
    yield error('kv-mismatch', placeOf(decode), cause, remedy);
  }
}

/** The first release in which only a `kv_producer` may have each size above 1. */
const producerOnlySince = [
  ['pcp', '0.29.0'],
  ['pp', '0.35.0'],
] as const;

export function* nixlRole(allocation: Allocation): Iterable<Finding> {
  for (const server of serversOf(allocation, 'vllm')) {
    const { role, layout } = server;
    const connector = transferOf(role, allocation.deployment);
    if (connector?.transfer !== 'nixl' || connector.kvRole === 'kv_producer') continue;
    for (const [size, since] of producerOnlySince) {
      const report = layout[size] > 1 && reportIfRefused(allocation, role, (release) => !isBefore(release, since));
      if (!report) continue;
      yield report(
        'transfer-layout',
        placeOf(server),
        `From vLLM ${since}, NIXL allows ${size} only in a kv_producer, and ${role.name} has ${size} ${layout[size]}.`,
        {
          prefill: 'Make that its kv_role.',
          decode: `Use a layout without ${size}.`,
          agg: "It needs no connector: use .engine('vllm', { connector: null }).",
        }[role.name],
      );
    }
  }
}

/** The last release of Dynamo that was read. It sends decode the worker's engine id, where each replica has its own. */
const lastWithoutReplicaIds = '1.6.1';

export function* mooncakeReplicasUnderDynamo(allocation: Allocation): Iterable<Finding> {
  const { deployment, srt } = allocation;
  const [prefill, decode] = serversOf(allocation, 'vllm');
  if (!prefill || !decode || deployment.frontend.kind !== 'dynamo') return;
  if (prefill.layout.dp === 1 || transferOf(prefill.role, deployment)?.transfer !== 'mooncake') return;
  const release = isChosenRaw(srt) || deployment.setupScript ? undefined : dynamoRelease(deployment.frontend.dynamo);
  yield (release && !isBefore(lastWithoutReplicaIds, release) ? error : warning)(
    'transfer-layout',
    placeOf(prefill),
    `Dynamo, up to ${lastWithoutReplicaIds} at least, does not tell decode which of prefill's ${prefill.layout.dp} replicas to ask, so Mooncake moves no KV cache.`,
    "Use .transfer('nixl'), the vllm-router frontend, or prefill workers without DP attention.",
  );
}

/** What is wrong with each variable that every worker is given for itself. */
const placedVariables = {
  VLLM_NIXL_SIDE_CHANNEL_PORT: 'the script and srtctl both replace it with a port for each worker',
  VLLM_NIXL_SIDE_CHANNEL_HOST: "the script and srtctl both replace it with each worker's address",
  VLLM_PORT: 'it is replaced for a worker that is one engine, and the engines of any other would race for it',
};

export function* placedVariable(allocation: Allocation): Iterable<Finding> {
  for (const { env } of serversOf(allocation, 'vllm')) {
    for (const [name, reason] of Object.entries(placedVariables)) {
      if (name in env) yield warning('placed-variable', name, `${name} is set, but ${reason}.`, 'Leave it out.');
    }
  }
}
