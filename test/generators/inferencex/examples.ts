import { cluster, dep8, tp, tp8 } from 'benchsmith';
import { resolve } from '../../../dsl/resolve/resolve.js';

export const planOf = (...benchmarks: Parameters<typeof resolve>[0][]) => benchmarks.flatMap((each) => resolve(each));

const nvidia = cluster('h200', { paths: { inferencex: '/ix' } })
  .model('dsv4')
  .image('image:1')
  .labels({ runner: 'cluster:h200-dgxc' });

/** One benchmark of each kind that InferenceX has, with no setting that it cannot carry. */
export const disagg = nvidia
  .model('dsr1-fp8')
  .engine('sglang')
  .disagg({ prefill: tp8.workers(2), decode: dep8 })
  .transfer('nixl')
  .fixedSeq(8192, 1024)
  .conc([16, 64])
  .name('disagg');
export const single = disagg.engine('vllm').agg(tp(4)).fixedSeq(8192, 1024, { chatTemplate: false }).name('single');
export const wide = disagg.agg(tp8.pp(2)).name('wide');
export const agentic = nvidia
  .engine('sglang')
  .disagg({ prefill: dep8, decode: tp8 })
  .transfer('mooncake')
  .speculate({ method: 'mtp', steps: 3, simulateAcceptance: true })
  .offload({ backend: 'hicache', utilization: 0.8 })
  .flags('prefill', { 'hicache-ratio': 2 })
  .agentic()
  .conc([8, 32])
  .power()
  .name('agentic');
