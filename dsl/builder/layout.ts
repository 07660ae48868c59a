import { oneGpu } from '../engines/lowering.js';
import { limits } from '../limits.js';
import { Problem } from '../problem.js';
import type { Parallelism } from '../schema/deployment.js';

/**
 * How many workers a role has, and how each is split over its GPUs. Each engine turns a layout into its own flags. A
 * worker has tp × pp × pcp × dwdp GPUs, and 1,024 at most.
 */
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

  /**
   * Runs this many copies of the worker, behind a router. The default is one.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8.workers(3)).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=3
   * repeat 3 start EACH agg_w{0..2} --group agg --node EACH {0..2} ...
   * ```
   */
  workers(workers: number): Layout {
    return new Layout({ ...this.shape, workers });
  }

  /**
   * Spreads the experts over this many of the worker's ranks. It adds no GPUs. The default is 1, which cuts every
   * expert across all ranks instead.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8.ep(4)).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --tp-size 8
   * --ep-size 4
   * ```
   */
  ep(ep: number): Layout {
    return new Layout({ ...this.shape, ep });
  }

  /**
   * Splits the worker's ranks into this many attention replicas. With no argument, each rank is one. It adds no GPUs.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tep8.dpAttention(4)).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --dp-size 4
   * --enable-dp-attention
   * ```
   */
  dpAttention(dp: number = this.shape.tp): Layout {
    return new Layout({ ...this.shape, dp });
  }

  /**
   * Splits the model's layers into this many pipeline stages, which multiplies the worker's GPUs. The default is 1.
   *
   * @example
   * ```ts
   * cluster('mi355x').agg(tp8.pp(2)).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=2
   * --pp-size 2
   * ```
   */
  pp(pp: number): Layout {
    return new Layout({ ...this.shape, pp });
  }

  /**
   * Splits each request's context over this many of the worker's ranks during decode. It adds no GPUs. The default is
   * 1.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('vllm').image('vllm/vllm-openai:v0.21.0')
   *   .agg(tp8.dcp(2)).fixedSeq(1024, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * --decode-context-parallel-size 2
   * ```
   */
  dcp(dcp: number): Layout {
    return new Layout({ ...this.shape, dcp });
  }

  /**
   * Splits each prompt into this many parts during prefill, which multiplies the worker's GPUs. The default is 1.
   *
   * @example
   * ```ts
   * cluster('h200').model('dsr1-fp8').engine('vllm').image('vllm/vllm-openai:v0.21.0')
   *   .agg(tp8.pcp(2)).fixedSeq(8192, 1024).conc(64);
   * ```
   * The script has:
   * ```sh
   * #SBATCH --nodes=2
   * --prefill-context-parallel-size 2
   * ```
   */
  pcp(pcp: number): Layout {
    return new Layout({ ...this.shape, pcp });
  }
}

/**
 * One worker with tensor parallelism over this many GPUs. A worker that is larger than a node spans several.
 *
 * @example
 * ```ts
 * cluster('mi355x').agg(tp(16)).fixedSeq(8192, 1024).conc(64);
 * ```
 * The script has:
 * ```sh
 * #SBATCH --nodes=2
 * --tp-size 16
 * ```
 */
export function tp(gpus: number): Layout {
  return new Layout({ ...oneGpu, tp: gpus, workers: 1 });
}

/**
 * One worker with tensor-parallel attention and expert parallelism, both over this many GPUs. It is `tp(n).ep(n)`.
 *
 * @example
 * ```ts
 * cluster('mi355x').agg(tep(8)).fixedSeq(8192, 1024).conc(64);
 * ```
 * The script has:
 * ```sh
 * --tp-size 8
 * --ep-size 8
 * ```
 */
export function tep(gpus: number): Layout {
  return tp(gpus).ep(gpus);
}

/**
 * One worker with data-parallel attention and expert parallelism, both over this many GPUs. It is
 * `tep(n).dpAttention()`.
 *
 * @example
 * ```ts
 * cluster('mi355x').agg(dep(8)).fixedSeq(8192, 1024).conc(256);
 * ```
 * The script has:
 * ```sh
 * --ep-size 8
 * --dp-size 8
 * --enable-dp-attention
 * ```
 */
export function dep(gpus: number): Layout {
  return tep(gpus).dpAttention();
}

/**
 * One worker with distributed-weight data parallelism over this many GPUs, for prefill on SGLang or TensorRT-LLM.
 *
 * @example
 * ```ts
 * cluster('gb300').model('dsr1-nvfp4').engine('sglang').image('lmsysorg/sglang:v0.5.17-cu130')
 *   .disagg({ prefill: dwdp(4), decode: dep8 }).fixedSeq(8192, 1024).conc(256);
 * ```
 * The script has:
 * ```sh
 * --dwdp-size 4
 * ```
 */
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
