// DeepSeek-R1 with MTP on MI355X: two decode workers for latency, and two prefill workers for throughput.
import { cluster, dep8, doubling, models, tp8 } from 'benchsmith';
import { overMori } from './_mori.js';

const base = cluster('mi355x')
  .preset(overMori(models['dsr1-fp8'], 'rocm/sgl-dev:sglang-0.5.9-rocm720-mi35x-mori-0227-2'))
  .env({ SGLANG_ENABLE_SPEC_V2: 1 })
  .fixedSeq(8192, 1024);

export default [
  base
    .disagg({ prefill: tp8, decode: tp8.workers(2) })
    .speculate({ method: 'mtp', steps: 2 })
    .conc(doubling(2, 256))
    .eval('gsm8k'),
  base
    .disagg({ prefill: dep8.workers(2), decode: dep8 })
    .speculate({ method: 'mtp', steps: 1 })
    .conc([1024, 2048])
    .eval('gsm8k'),
];
