import { type CompileCache, torchCaches } from '../compile-caches.js';

export const compileCaches: readonly CompileCache[] = [
  // It also holds DeepGEMM's kernels and FlashInfer's tuning. Which GPUs reach each other is a fact of one node.
  { variable: 'VLLM_CACHE_ROOT', prebuilt: '~/.cache/vllm', ignored: ['gpu_p2p_access_cache*', 'assets', 'outlines'] },
  ...torchCaches,
];
