/** What the engines' memory traits share. */
import { type FlagSet, numberOf } from '../flags/flag-set.js';
import type { Model } from '../schema/model.js';
import type { HostCache } from './budget.js';
import type { Server } from './engine.js';

export const gib = 2 ** 30;

export const isHopper = (gpuType: string): boolean => /^g?h\d/.test(gpuType);
export const isBlackwell = (gpuType: string): boolean => /^g?b\d/.test(gpuType);

export const gpuOutOfMemory =
  /(CUDA|HIP|GPU|[Cc]uda failure 2|[Cc]uda error|CUDA error|HIP error)\W+out of memory|OutOfMemoryError|[a-z]Error(OutOfMemory|MemoryAllocation)|CUBLAS_STATUS_ALLOC_FAILED|HSA_STATUS_ERROR_OUT_OF_RESOURCES/;

export const moreGpus =
  "The weights are larger than the worker's GPUs. Raise its tp or pp; the memory fraction will not help.";

/** The first of these flags that has a value other than off. */
export function firstSet({ flags, spelling }: Server, ...names: string[]): string | undefined {
  return spelling(...names.filter((name) => flags.get(name) && !(numberOf(flags.get(name))! <= 0)));
}

/** The flag, if it overrides fields of config.json that sizes follow from. */
export function reshaping({ flags, spelling }: Server, name: string): string | undefined {
  return /layers|experts|heads|_size|_dim|quantiz/.test(JSON.stringify(flags.get(name) ?? ''))
    ? spelling(name)
    : undefined;
}

/** The flag, if it quantises the weights as they load. It often only names the checkpoint's own format. */
export function requantising({ flags, spelling }: Server, { precision }: Model): string | undefined {
  const method = flags.text('quantization');
  if (!method || precision.includes('4')) return undefined;
  return !precision.includes('8') || /(fp|int|w)4|awq|gptq/.test(method) ? spelling('quantization') : undefined;
}

export function positive(flags: FlagSet, name: string): number | undefined {
  const value = flags.number(name);
  return value !== undefined && value > 0 ? value : undefined;
}

export function lmcache({ env }: Server): HostCache | undefined {
  const name = 'LMCACHE_MAX_LOCAL_CPU_SIZE';
  const size = numberOf(env[name]);
  return size ? { name, gib: size } : undefined;
}
