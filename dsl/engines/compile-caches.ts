/** Where compilers keep their work. Each engine lists its own, and those of the libraries that it runs on. */
import type { Gpu } from '../schema/cluster.js';

export interface CompileCache {
  /** Names its folder. */
  readonly variable: string;
  /** Where an image may have prebuilt what the variable would hide: `~/FOLDER`, or the modules in `PACKAGE/FOLDER`. */
  readonly prebuilt?: string;
  /** The part of the variable's folder that stands for `prebuilt`. Default: all of it. */
  readonly inside?: string;
  /** Patterns for what it holds besides compiled code, which is neither kept nor watched. */
  readonly ignored?: readonly string[];
  /** Default: any. */
  readonly vendor?: Gpu['vendor'];
}

export const cudaDriverCache: CompileCache = {
  variable: 'CUDA_CACHE_PATH',
  prebuilt: '~/.nv/ComputeCache',
  vendor: 'nvidia',
};

/** What any engine built on PyTorch may compile with. */
export const torchCaches: readonly CompileCache[] = [
  { variable: 'TRITON_CACHE_DIR', prebuilt: '~/.triton/cache' },
  { variable: 'TORCHINDUCTOR_CACHE_DIR' },
  { variable: 'TILELANG_CACHE_DIR', prebuilt: '~/.tilelang/cache' },
  {
    variable: 'FLASHINFER_WORKSPACE_BASE',
    prebuilt: '~/.cache/flashinfer',
    inside: '.cache/flashinfer',
    vendor: 'nvidia',
  },
  // A finished module is copied out of the build folder, which holds whole libraries of headers.
  { variable: 'AITER_JIT_DIR', prebuilt: 'aiter/jit', ignored: ['build'], vendor: 'amd' },
  cudaDriverCache,
];
