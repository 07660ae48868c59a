import { numberOf, objectOf } from '../../flags/flag-set.js';
import { releasesOf } from '../../flags/image-flags.js';
import { isBefore } from '../../flags/image-version.js';
import { withAliasResolved } from '../../launch/paths.js';
import type { JsonObject } from '../../schema/values.js';
import type { HostCache } from '../budget.js';
import type { MemoryTraits, Server, Subject } from '../engine.js';
import {
  firstSet,
  gib,
  gpuOutOfMemory,
  isHopper,
  lmcache,
  moreGpus,
  positive,
  requantising,
  reshaping,
} from '../memory.js';

const name = 'gpu-memory-utilization';
/** A trial batch's activations and the graphs, and with several ranks their buffers. Large batches take far more. */
const overheadGib = ({ worldSize }: Server): number => (worldSize > 1 ? 6 : 3);

function defaultFraction({ role }: Server, subject: Subject): { usual: number; most: number } {
  const release = releasesOf('vllm', withAliasResolved(subject, role.image ?? '')).at(-1);
  if (release && isBefore(release, '0.27.2')) return { usual: 0.92, most: 0.92 };
  return { usual: release && !isBefore(release, '0.35.0') ? 1 : 0.92, most: 1 };
}

/** Left out, the context is the model's. With -1 or `auto`, it is whatever the pool holds. */
function mustHold({ context, flags }: Server, { model }: Subject): number | undefined {
  if (flags.get('max-model-len') !== undefined) return context;
  return /max_|_len|rope/.test(JSON.stringify(flags.get('hf-overrides') ?? '')) ? undefined : model.nativeContext;
}

/** It takes sizes such as `40G`, in which a capital is a power of two. */
function fixedPool({ flags }: Server): { name: string; gib: number } | undefined {
  const name = 'kv-cache-memory-bytes';
  const [, digits, unit] = /^([\d.]+)([gG])$/.exec(flags.text(name) ?? '') ?? [];
  const bytes = digits ? Number(digits) * (unit === 'G' ? gib : 1e9) : positive(flags, name);
  return bytes ? { name, gib: bytes / gib } : undefined;
}

function connectorsIn(config: JsonObject): JsonObject[] {
  const { connectors } = objectOf(config.kv_connector_extra_config);
  return Array.isArray(connectors) ? connectors.map(objectOf) : [config];
}

function connectorCache({ flags, layout, worldSize }: Server, { deployment }: Subject): HostCache | undefined {
  const ranks = worldSize / layout.dp;
  const size = positive(flags, 'kv-offloading-size');
  if (size) return { name: 'kv-offloading-size', gib: size / ranks };
  for (const connector of connectorsIn(flags.object('kv-transfer-config'))) {
    const extra = objectOf(connector.kv_connector_extra_config);
    const [each, all] = [numberOf(extra.cpu_bytes_to_use_per_rank), numberOf(extra.cpu_bytes_to_use)];
    if (each) return { name: 'cpu_bytes_to_use_per_rank', gib: each / gib };
    if (all) return { name: 'cpu_bytes_to_use', gib: all / gib / ranks };
    if (connector.kv_connector !== 'MooncakeStoreConnector') continue;
    const store = objectOf(deployment.services.find(({ kind }) => kind === 'mooncake-master')?.options.store_config);
    const segment = /^([\d.]+) ?gb$/i.exec(String(store.global_segment_size))?.[1];
    if (segment) return { name: 'global_segment_size', gib: Number(segment) };
  }
  return undefined;
}

export const memory: MemoryTraits = {
  budget(server, subject, gpu) {
    const { flags, spelling } = server;
    const obstacle =
      firstSet(server, 'cpu-offload-gb', 'offload-group-size', 'num-gpu-blocks-override', 'quantization-config') ??
      requantising(server, subject.model) ??
      reshaping(server, 'hf-overrides');
    if (obstacle) return obstacle;
    return {
      fraction: { name, at: spelling(name), given: flags.number(name), ...defaultFraction(server, subject) },
      storage: {
        type: flags.text('kv-cache-dtype'),
        sparseRowBytes: 656,
        stateValueBytes: flags.text('mamba-ssm-cache-dtype')?.endsWith('16') ? 2 : 4,
      },
      expectedPool: (fraction, total, weights) => fraction * total - weights - overheadGib(server),
      paddedTo: isHopper(gpu.type) ? 128 : undefined,
      fixedPool: fixedPool(server),
      mustHold: mustHold(server, subject),
    };
  },
  hostCache: (server, subject) => connectorCache(server, subject) ?? lmcache(server),
  logged: {
    weightsGib: { pattern: /Model loading took ([\d.]+) Gi?B/, take: 'most' },
    poolGib: {
      pattern: /Available KV cache memory: (-?[\d.]+) GiB|reserved ([\d.]+) GiB memory for KV Cache/,
      take: 'least',
    },
    poolTokens: { pattern: /KV cache size: ([\d,]+) tokens/, take: 'least' },
  },
  remedies: [
    {
      error: /is less than desired \w+ memory utilization/,
      advice: `Less memory is free than it asks for. Lower ${name}, or see what else holds the node's memory.`,
    },
    {
      error: /No available memory for the cache blocks/,
      advice: `No KV pool is left. Raise ${name} or the worker's tp, or lower max-num-batched-tokens.`,
    },
    {
      error: /To serve at least one request|larger than the maximum number of tokens that can be stored in KV cache/,
      advice: `The KV pool cannot hold one request. Lower max-model-len, or raise ${name} or the worker's tp.`,
    },
    {
      error: /out of memory occurred when warming up/,
      advice: `The sampler needs more room. Lower max-num-seqs, or ${name}.`,
    },
    { error: /Failed to load model - not enough GPU memory/, advice: moreGpus },
    { error: gpuOutOfMemory, during: [/Starting to load model/, /Model loading took/], advice: moreGpus },
    {
      error: gpuOutOfMemory,
      during: [/Model loading took/, /KV cache (memory|size)|memory for KV Cache|Capturing|Graph capturing/],
      advice:
        "The trial batch ran out, before any KV pool was made. Lower max-num-batched-tokens, or raise the worker's tp.",
    },
    {
      error: gpuOutOfMemory,
      advice: `Activations and graphs need more room beside the KV pool. Lower ${name} (or kv-cache-memory-bytes), or max-num-batched-tokens.`,
    },
  ],
};
