import { oneGpu } from '../engines/lowering.js';
import { limits } from '../limits.js';
import { Problem } from '../problem.js';
import type { Parallelism } from '../schema/deployment.js';

/** How many workers a role has, and how each is split over its GPUs. Each engine lowers it to its own flags. */
export class Layout {
  /** @internal */
  readonly shape: Parallelism & { readonly workers: number };

  /** @internal */
  constructor(shape: Layout['shape']) {
    for (const [name, size] of Object.entries(shape)) {
      if (Number.isInteger(size) && size >= 1 && size <= limits.gpus) continue;
      throw new Problem('invalid-value', `${name} is ${size}. Give a whole number from 1 to ${limits.gpus}.`);
    }
    this.shape = Object.freeze(shape);
  }

  /** Runs this many copies of the worker: `tp8.workers(3)`. */
  workers(workers: number): Layout {
    return new Layout({ ...this.shape, workers });
  }

  /** Spreads the experts over this many of the worker's ranks. */
  ep(ep: number): Layout {
    return new Layout({ ...this.shape, ep });
  }

  /** Splits the worker's ranks into attention replicas, by default one for each rank. It adds no GPUs. */
  dpAttention(dp: number = this.shape.tp): Layout {
    return new Layout({ ...this.shape, dp });
  }

  /** Pipeline stages, which multiply the worker's GPUs. */
  pp(pp: number): Layout {
    return new Layout({ ...this.shape, pp });
  }

  /** Decode context parallelism, within the tensor-parallel ranks. */
  dcp(dcp: number): Layout {
    return new Layout({ ...this.shape, dcp });
  }

  /** Prefill context parallelism, which multiplies the worker's GPUs. */
  pcp(pcp: number): Layout {
    return new Layout({ ...this.shape, pcp });
  }
}

/** Tensor parallelism over this many GPUs: `tp(16).pp(2).workers(3)`. */
export function tp(gpus: number): Layout {
  return new Layout({ ...oneGpu, tp: gpus, workers: 1 });
}

/** Tensor-parallel attention and expert parallelism, both over this many GPUs. */
export function tep(gpus: number): Layout {
  return tp(gpus).ep(gpus);
}

/** Data-parallel attention and expert parallelism, both over this many GPUs. */
export function dep(gpus: number): Layout {
  return tep(gpus).dpAttention();
}

/** Distributed-weight data parallelism over this many GPUs, for prefill on SGLang or TensorRT-LLM. */
export function dwdp(gpus: number): Layout {
  return new Layout({ ...oneGpu, dwdp: gpus, workers: 1 });
}

/** One GPU. */
export const tp1: Layout = tp(1);
/** Tensor parallelism over 2 GPUs. */
export const tp2: Layout = tp(2);
/** Tensor parallelism over 4 GPUs. */
export const tp4: Layout = tp(4);
/** Tensor parallelism over 8 GPUs. */
export const tp8: Layout = tp(8);
/** Tensor parallelism over 16 GPUs. */
export const tp16: Layout = tp(16);

/** Tensor and expert parallelism over 2 GPUs. */
export const tep2: Layout = tep(2);
/** Tensor and expert parallelism over 4 GPUs. */
export const tep4: Layout = tep(4);
/** Tensor and expert parallelism over 8 GPUs. */
export const tep8: Layout = tep(8);
/** Tensor and expert parallelism over 16 GPUs. */
export const tep16: Layout = tep(16);

/** DP attention and expert parallelism over 2 GPUs. */
export const dep2: Layout = dep(2);
/** DP attention and expert parallelism over 4 GPUs. */
export const dep4: Layout = dep(4);
/** DP attention and expert parallelism over 8 GPUs. */
export const dep8: Layout = dep(8);
/** DP attention and expert parallelism over 16 GPUs. */
export const dep16: Layout = dep(16);
/** DP attention and expert parallelism over 32 GPUs. */
export const dep32: Layout = dep(32);

/** A layout as people say it: `tp8`, `dep16`, `tp16pp2`. */
export function layoutName({ tp, ep, dp, ...rest }: Parallelism): string {
  const named = (sizes: Record<string, number>): string[] =>
    Object.entries(sizes).flatMap(([name, size]) => (size > 1 ? [`${name}${size}`] : []));
  const wide = tp > 1 && ep === tp && (dp === 1 || dp === tp);
  const core = wide ? [`${dp === 1 ? 'tep' : 'dep'}${tp}`] : [`tp${tp}`, ...named({ ep, dp })];
  return [...core, ...named({ pp: rest.pp, dcp: rest.dcp, pcp: rest.pcp, dwdp: rest.dwdp })].join('');
}
