import type { Model } from '../../schema/model.js';
import type { Storage } from '../budget.js';
import type { MemoryTraits, Server } from '../engine.js';
import {
  firstSet,
  gib,
  gpuOutOfMemory,
  isBlackwell,
  isHopper,
  moreGpus,
  positive,
  requantising,
  reshaping,
} from '../memory.js';

const name = 'mem-fraction-static';
/** What the driver and the collectives take before any weights load. */
const startUpGib = 3;

/** Its default keeps back room for a prefill chunk's activations, and for graphs. */
function usualFraction({ flags, role }: Server, totalGib: number): number {
  const chunk = role.name === 'decode' ? 0 : (positive(flags, 'chunked-prefill-size') ?? 8192);
  return 1 - Math.max(totalGib > 60 ? 10 : 0, 0.5 + (1.5 * chunk) / 1024) / totalGib;
}

function storage({ flags, prefixCaching }: Server, { cache }: Model, gpuType: string): Storage {
  const given = flags.text('kv-cache-dtype') ?? 'auto';
  const isSparseLatent = cache?.kind === 'latent' && cache.index !== undefined;
  const stateRatio = positive(flags, 'mamba-full-memory-ratio') ?? 0.9;
  return {
    type: given === 'auto' && isSparseLatent && isBlackwell(gpuType) ? 'fp8' : given,
    sparseRowBytes: isHopper(gpuType) ? 656 : undefined,
    indexesEveryLayer: isSparseLatent,
    indexValueBytes: 2,
    windowShare: positive(flags, 'swa-full-tokens-ratio') ?? (cache?.kind === 'compressed' ? 0.1 : 0.8),
    stateValueBytes: flags.text('mamba-ssm-dtype')?.endsWith('16') ? 2 : 4,
    ...(prefixCaching && { statesPerRequest: 3 }),
    ...(prefixCaching && !flags.get('max-mamba-cache-size') && { stateShare: stateRatio / (1 + stateRatio) }),
  };
}

export const memory: MemoryTraits = {
  budget(server, { model }, gpu) {
    const { flags, spelling, context = model.nativeContext ?? 0 } = server;
    const obstacle =
      firstSet(server, 'cpu-offload-gb', 'offload-group-size', 'kt-weight-path', 'torchao-config') ??
      requantising(server, model) ??
      reshaping(server, 'json-model-override-args') ??
      (flags.text('device') === 'cpu' ? spelling('device') : undefined);
    if (obstacle) return obstacle;
    // It lowers even a fraction that was given.
    const scale = flags.text('attention-backend') === 'aiter' && context > 8192 ? 0.85 : 1;
    const tokens = positive(flags, 'max-total-tokens');
    // Dense layers, shared experts and the output head. An all-to-all backend repeats the shared experts.
    const spread = model.weights?.experts ? 1 / 3 : 1;
    return {
      fraction: { name, at: spelling(name), given: flags.number(name), usual: usualFraction(server, gpu.gib), most: 1 },
      storage: storage(server, model, gpu.type),
      expectedPool: (fraction, total, weights) => scale * fraction * (total - startUpGib) - weights,
      tokenCap: tokens ? { name: 'max-total-tokens', tokens } : undefined,
      spreadUnderDp: { most: spread, likely: (flags.text('moe-a2a-backend') ?? 'none') === 'none' ? spread : 0 },
    };
  },
  hostCache({ flags }, _, likelyPool) {
    if (!flags.on('enable-hierarchical-cache')) return undefined;
    const size = positive(flags, 'hicache-size');
    if (size) return { name: 'hicache-size', gib: (size * 1e9) / gib };
    const poolGib = likelyPool();
    const ratio = flags.number('hicache-ratio') ?? 2;
    return poolGib ? { name: 'hicache-ratio', gib: ratio * poolGib, isEstimate: true } : undefined;
  },
  // It prints GB and means GiB.
  logged: {
    weightsGib: { pattern: /Load weight end\..*mem usage=([\d.]+) GB/, take: 'most' },
    poolGib: { pattern: /KV Cache is allocated\..* KV? size: ([\d.]+) GB(?:, V size: ([\d.]+) GB)?/, take: 'most' },
    poolTokens: { pattern: /max_total_num_tokens=(\d+), chunked/, take: 'least' },
  },
  remedies: [
    {
      error: /Not enough host memory/,
      advice: 'Lower hicache-size or hicache-ratio, or the utilization of .offload().',
    },
    {
      error: /host memory should be larger than the device memory/,
      advice: 'Raise hicache-size or hicache-ratio, or the utilization of .offload().',
    },
    {
      error: /Not enough GPU memory for hybrid/,
      advice: `The linear states do not fit. Lower max-running-requests, or raise ${name}.`,
    },
    {
      error: /leave no GPU memory for the KV cache|Not enough memory\. Please try to increase/,
      advice: `The weights leave no KV pool. Raise ${name}, or the worker's tp.`,
    },
    {
      error: /ut of memory\. Try to lower your batch size/,
      advice: `The KV pool ran out. Raise ${name}, or lower max-running-requests.`,
    },
    {
      error: /memory capacity is unbalanced/,
      advice: 'Another process holds memory on some GPUs. No setting helps: free them, or exclude the node.',
    },
    { error: gpuOutOfMemory, during: [/Load weight begin/, /Load weight end/], advice: moreGpus },
    {
      error: gpuOutOfMemory,
      during: [/Capture .*graph begin/, /Capture .*graph end/],
      advice: `The graphs need more room beside the KV pool. Lower ${name}, or cuda-graph-max-bs.`,
    },
    {
      error: gpuOutOfMemory,
      advice: `Activations need more room beside the KV pool. Lower ${name}, or chunked-prefill-size.`,
    },
  ],
};
