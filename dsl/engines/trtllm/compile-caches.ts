import { type CompileCache, torchCaches } from '../compile-caches.js';

export const compileCaches: readonly CompileCache[] = [
  // It has a DeepGEMM of its own, and uses the library too.
  { variable: 'TRTLLM_DG_CACHE_DIR', prebuilt: '~/.tensorrt_llm' },
  { variable: 'DG_JIT_CACHE_DIR', prebuilt: '~/.deep_gemm' },
  ...torchCaches,
];
