// DeepSeek-V4-Pro on MI355X. The flags and env come from the cluster's preset, dsl/catalogue/dsv4-mi355x.ts.
import { type Benchmark, cluster, dep8, doubling, tp8 } from 'benchsmith';
import * as images from './_images.js';

const base = cluster('mi355x')
  .image(({ speculation }) => (speculation ? images.dsv4RocmMtp : images.dsv4Rocm))
  .fixedSeq(8192, 1024);
const lowLatency = base.disagg({ prefill: tp8, decode: tp8 }).conc(doubling(1, 128)).eval('gsm8k');
const highThroughput = base.disagg({ prefill: dep8, decode: dep8 }).conc([256, 512]).eval('gsm8k');

const withMtp = (benchmark: Benchmark, steps: number): Benchmark =>
  benchmark
    .speculate({ method: 'mtp', steps })
    .waive('tight-context', 'InferenceX ran this context on hardware at range ratio 0.8, and its requests fitted');

export default [lowLatency, highThroughput, withMtp(lowLatency, 2), withMtp(highThroughput, 1)];
