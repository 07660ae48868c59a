/** What tokens and requests take of one GPU's KV pool, in bytes. */
import type { Storage } from '../engines/budget.js';
import type { Server } from '../engines/engine.js';
import type { Parallelism } from '../schema/deployment.js';
import type { Cache, Model } from '../schema/model.js';
import { attentionTp } from './weights.js';

/** Undefined for `auto`. Formats under 8 bits count as their smallest. */
function valueBytesOf(type = 'auto'): number | undefined {
  if (type === 'auto') return undefined;
  if (/16$/.test(type)) return 2;
  return /^(fp|int)8/.test(type) ? 1 : /fp4/.test(type) ? 0.5 : 0.25;
}

const stages = ({ pp, dcp, pcp }: Parallelism): number => pp * dcp * pcp;

/** Of one token in one layer. */
function rowBytes({ kvHeads, attentionHeads }: Model, cache: Cache, layout: Parallelism, valueBytes: number): number {
  if (cache.kind === 'compressed') return cache.bytes / cache.layers;
  if (cache.kind === 'latent') return cache.rowSize * valueBytes;
  // A head that ranks cannot split is repeated.
  return 2 * Math.max((kvHeads ?? attentionHeads ?? 1) / attentionTp(layout), 1) * cache.headSize * valueBytes;
}

/** No engine takes less for a token. Some choose FP8 unasked. */
export function leastTokenBytes(model: Model, cache: Cache, layout: Parallelism, { type }: Storage): number {
  const valueBytes = valueBytesOf(type) ?? 1;
  const index = (cache.index?.layers ?? 0) * (cache.index?.size ?? 0) * Math.min(valueBytes, 1);
  return (cache.layers * rowBytes(model, cache, layout, valueBytes) + index) / stages(layout);
}

export interface CacheCost {
  readonly token: number;
  /** A request's linear states. */
  readonly state: number;
  /** What a request of this length takes beside its tokens and states. */
  window(length: number): number;
}

function indexBytes({ kind, layers, index }: Cache, storage: Storage, valueBytes: number): number {
  if (!index) return 0;
  // A latent model's index is FP8 with a 4-byte scale, whatever the cache's type.
  if (kind === 'latent') return (storage.indexesEveryLayer ? layers : index.layers) * (index.size + 4);
  return index.layers * index.size * (storage.indexValueBytes ?? valueBytes);
}

export function likelyCost(model: Model, cache: Cache, server: Server, storage: Storage): CacheCost {
  const { layout, speculation } = server;
  const { windowShare = 0, sparseRowBytes, stateValueBytes = 4, statesPerRequest = 1 } = storage;
  const valueBytes = valueBytesOf(storage.type) ?? (cache.fp8 ? 1 : 2);
  const isScaled = cache.kind === 'latent' && cache.index && valueBytes === 1;
  const row = (isScaled && sparseRowBytes) || rowBytes(model, cache, layout, valueBytes);
  const windowed = cache.kind === 'compressed' ? cache.windowBytes : (cache.window?.layers ?? 0) * row;
  const token = (cache.layers + (speculation ? 1 : 0)) * row + indexBytes(cache, storage, valueBytes);
  const { layers = 0, heads = 0, size = 0 } = cache.linear ?? {};
  // The convolution adds 2%, and verifying drafts takes a state for each.
  const state = (1.02 * layers * heads * size ** 2 * stateValueBytes) / attentionTp(layout) / layout.pp;
  return {
    token: (token + windowShare * windowed) / stages(layout),
    state: state * (statesPerRequest + (speculation?.steps ?? 0)),
    window: (length) => (windowShare ? 0 : (windowed * Math.min(length, cache.window?.tokens ?? 0)) / stages(layout)),
  };
}
