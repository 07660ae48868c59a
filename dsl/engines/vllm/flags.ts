import { merge } from '../../data.js';
import { FlagSet } from '../../flags/flag-set.js';
import type { ImageFlags } from '../../flags/image-flags.js';
import { dynamoImageVersion, isBefore, taggedVersion } from '../../flags/image-version.js';
import { canonicalName } from '../../flags/names.js';
import type { Flags, Json } from '../../schema/values.js';
import { largest } from '../checking.js';
import type { Graphs } from '../engine.js';

export const canonicalFlag = (flag: string): string => canonicalName('vllm', flag);

export const flagSet = (flags: Flags): FlagSet => new FlagSet(flags, canonicalFlag);

/** vLLM turns these on by itself, always or where it can. */
const defaultOn = new Set([
  'async-scheduling',
  'cohere-is-reasoning-model',
  'disable-cascade-attn',
  'disable-hybrid-kv-cache-manager',
  'enable-chunked-prefill',
  'enable-flash-late-interaction',
  'enable-flashinfer-autotune',
  'enable-jit-warmup',
  'enable-log-deltas',
  'enable-prefix-caching',
  'scheduler-reserve-full-isl',
  'swa-bounded-replay',
  'use-tqdm-on-load',
]);

export const defaultsToOn = (flag: string): boolean => defaultOn.has(canonicalFlag(flag));

/** Workers are told their GPUs with this flag unless `set_visible_devices` is on, and releases before 0.24 lack it. */
export function lacksDeviceIds(known: ImageFlags | undefined, image = ''): boolean {
  if (known?.isExact) return typeof known.flag('device-ids') === 'string';
  const tagged = taggedVersion('vllm', image)?.version;
  // Dynamo 1.3 pins vLLM 0.23, and 1.4 pins 0.26.
  const dynamo = dynamoImageVersion('vllm', image);
  return tagged ? isBefore(tagged, '0.24.0') : dynamo !== undefined && isBefore(dynamo, '1.4.0');
}

/** vLLM reads `a.b: 1` as `a: {"b": 1}`, in place of any `a` that is given whole. */
export function withDottedKeysFolded(flags: Flags): Flags {
  const objects = Object.entries(flags)
    .filter(([flag]) => flag.includes('.'))
    .map(([flag, value]) => flag.split('.').reduceRight<Json>((inner, key) => ({ [key]: inner }), value));
  return { ...flags, ...objects.reduce<Flags>(merge, {}) };
}

export const graphs: Graphs = {
  flags: ['max-cudagraph-capture-size', 'cudagraph-capture-sizes', 'compilation-config'],
  unit: 'tokens',
  capsEachRank: true,
  size(flags) {
    const config = flags.object('compilation-config');
    if (flags.on('enforce-eager') || config.cudagraph_mode === 'NONE') return 0;
    const sizesIn = (each: FlagSet): Json => [
      each.number('max-cudagraph-capture-size') ?? 0,
      each.get('cudagraph-capture-sizes') ?? 0,
    ];
    return largest([flags, new FlagSet(config)].map(sizesIn));
  },
};
