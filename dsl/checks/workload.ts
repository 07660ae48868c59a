import { localWeights } from '../launch/paths.js';
import { carriesCacheOver } from '../launch/worker-probes.js';
import type { Allocation } from '../schema/allocation.js';
import { error, type Finding, note, warning } from './check.js';
import { serversOf } from './servers.js';
import { fixedSeqStages, sweepsOf } from './sweeps.js';

export function* missingChatEncoder(allocation: Allocation): Iterable<Finding> {
  const { id, prefix, chatEncoder, tokenizer } = allocation.model;
  const lacksTemplate = prefix === 'dsv4' || /deepseek-v4-(pro|flash)/i.test(id);
  if (!lacksTemplate || chatEncoder || tokenizer || !fixedSeqStages(allocation).some((stage) => stage.chatTemplate))
    return;
  yield error(
    'missing-chat-encoder',
    'model',
    `${id} has no Jinja chat template, so the client fails once the model has loaded.`,
    "Give the model chatEncoder: 'deepseek-v4'.",
  );
}

export function* unknownAlias(allocation: Allocation): Iterable<Finding> {
  const { model, cluster } = allocation;
  if (model.alias === undefined || localWeights(allocation) !== undefined) return;
  yield warning(
    'unknown-alias',
    'model',
    `${cluster.name} has no weights named ${model.alias}. The script loads ${model.id} from the Hub, while the recipe keeps a name that the generated srtslurm.yaml lacks.`,
    "Add it to the cluster's paths.models, or drop the alias.",
  );
}

export function* prefixCaching(allocation: Allocation): Iterable<Finding> {
  // Only the role that reads the prompt can skip part of it.
  const [reader] = serversOf(allocation);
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

/** A code of its own, since accepting a cache within a point is not accepting one across points. */
export function* unflushedCache(allocation: Allocation): Iterable<Finding> {
  const { deployment } = allocation;
  if (fixedSeqStages(allocation).flatMap(({ conc }) => conc).length < 2 || !carriesCacheOver(deployment)) return;
  const { engine, frontend, offload } = deployment;
  const isDynamo = frontend.kind === 'dynamo';
  yield warning(
    'no-cache-flush',
    'conc',
    `${isDynamo ? 'Under Dynamo, ' : ''}${engine}'s cache cannot be flushed between points, so each finds the prompts of those before it.`,
    engine === 'vllm' && !isDynamo && !offload
      ? 'Set VLLM_SERVER_DEV_MODE=1 on every role, which turns on its flush.'
      : 'Turn caching off, or give each concurrency a benchmark of its own.',
  );
}

export function* uncachedReplay(allocation: Allocation): Iterable<Finding> {
  const [reader] = serversOf(allocation);
  if (!reader || reader.prefixCaching || !allocation.stages.some(({ kind }) => kind === 'agentic')) return;
  yield warning(
    'prefix-caching',
    reader.spelling('disable-radix-cache', 'no-enable-prefix-caching', 'kv_cache_config') ?? 'agentic',
    `${reader.role.name} caches no prefixes, so every turn of a replay recomputes its whole conversation.`,
    'Leave prefix caching on.',
  );
}

const standard = { rangeRatio: 0.8, requestRate: 'inf', promptsPerConc: 10, warmupsPerConc: 2 } as const;

export function* nonstandardWorkload(allocation: Allocation): Iterable<Finding> {
  for (const stage of fixedSeqStages(allocation)) {
    const changed = (Object.keys(standard) as (keyof typeof standard)[]).filter((key) => stage[key] !== standard[key]);
    if (changed.length === 0) continue;
    // The others are often varied on purpose. The ratio changes how much work a request is, under the same label.
    yield (changed.includes('rangeRatio') ? warning : note)(
      'nonstandard-workload',
      'fixedSeq',
      `${changed.map((key) => `${key} is ${stage[key]}, not ${standard[key]}`).join('; ')}.`,
      "Compare these results only with others made the same way, or use InferenceX's values.",
    );
  }
}

export function* servedName(allocation: Allocation): Iterable<Finding> {
  const { deployment, client, stages } = allocation;
  const servers = serversOf(allocation);
  const names = [
    ...new Set(servers.flatMap(({ flags, servedName }) => [flags.get('served-model-name') ?? servedName ?? []].flat())),
  ];
  const isDynamo = deployment.frontend.kind === 'dynamo';
  const [prefill, decode] = servers;
  // Elsewhere both roles are launched under the first one's name.
  if (
    deployment.engine === 'vllm' &&
    !isDynamo &&
    prefill?.servedName &&
    decode?.servedName &&
    prefill.servedName !== decode.servedName
  ) {
    yield error(
      'served-name',
      decode.spelling('served-model-name'),
      `prefill serves ${prefill.servedName} and decode serves ${decode.servedName}, so one of them refuses every request.`,
      'Use one name.',
    );
  }
  // The built-in clients ask the server for its name, and the other engines answer to any.
  const asked = stages.some(({ kind }) => kind === 'custom') ? client.env.SERVED_MODEL_NAME : undefined;
  if (asked && names.length > 0 && !names.includes(asked) && (isDynamo || deployment.engine === 'vllm')) {
    yield error(
      'served-name',
      'client',
      `The client's SERVED_MODEL_NAME is ${asked}, but the server is named ${String(names[0])}, so every request gets a 404.`,
      'Use one name.',
    );
  }
}
