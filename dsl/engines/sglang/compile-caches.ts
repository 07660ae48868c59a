import { type CompileCache, torchCaches } from '../compile-caches.js';

export const compileCaches: readonly CompileCache[] = [
  // Which GPUs reach each other is a fact of one node.
  { variable: 'SGLANG_CACHE_DIR', prebuilt: '~/.cache/sglang', ignored: ['gpu_p2p_access_cache*', 'model_streamer'] },
  // SGLang overwrites DeepGEMM's own variable with this.
  { variable: 'SGLANG_DG_CACHE_DIR', prebuilt: '~/.cache/deep_gemm', vendor: 'nvidia' },
  // Its own kernels, from 0.5.18 and before that. Neither follows SGLANG_CACHE_DIR.
  { variable: 'SGLANG_JIT_CACHE_DIR', prebuilt: '~/.cache/sglang/jit' },
  { variable: 'TVM_FFI_CACHE_DIR', prebuilt: '~/.cache/tvm-ffi' },
  ...torchCaches,
];
