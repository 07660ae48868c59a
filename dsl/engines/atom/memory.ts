import type { MemoryTraits } from '../engine.js';
import { firstSet, gpuOutOfMemory, lmcache } from '../memory.js';

const name = 'gpu-memory-utilization';
/** Beside the 2% of the GPU that it keeps back: a trial batch's activations, the graphs and the driver. */
const overheadGib = 6;

export const memory: MemoryTraits = {
  budget(server) {
    const { flags, spelling } = server;
    return (
      firstSet(server, 'online_quant_config') ?? {
        fraction: { name, at: spelling(name), given: flags.number(name), usual: 0.9, most: 0.9 },
        storage: { type: flags.text('kv_cache_dtype') },
        expectedPool: (fraction, total, weights) => (fraction - 0.02) * total - weights - overheadGib,
      }
    );
  },
  hostCache: lmcache,
  // It logs no figure for the weights alone.
  logged: { poolGib: { pattern: /Memory budget: .*available_for_kv=(-?[\d.]+)GB/, take: 'least' } },
  remedies: [
    {
      error: /Per-request cache tensor .* exceeds available KV budget/,
      advice: `The requests' states do not fit. Lower max-num-seqs, or raise ${name}.`,
    },
    { error: /Not enough memory for KV cache/, advice: `No KV pool is left. Raise ${name}, or the worker's tp.` },
    {
      error: gpuOutOfMemory,
      during: [/Memory budget: /],
      advice: `More room is needed beside the KV pool. Lower ${name}, or max-num-batched-tokens.`,
    },
    {
      error: gpuOutOfMemory,
      advice: "It ran out before any KV pool was made. Raise the worker's tp, or lower max-num-batched-tokens.",
    },
  ],
};
