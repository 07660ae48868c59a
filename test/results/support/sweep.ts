/** A made-up sweep from `.vary()`, whose settings trade speed for one user against throughput. */
import { dep8, tp4, tp8 } from '../../../dsl/index.js';
import { rawResult } from './files.js';
import { only, pointFile, served, writeRun } from './runs.js';

const axes = {
  layout: [tp4, tp8],
  fraction: [0.75, 0.8, 0.85, 0.9, 0.95],
  chunk: [2048, 4096, 8192, 16384, 32768],
  page: [1, 16, 32, 64],
};

/** Writes the runs of 200 benchmarks. Those with a page of 64 have another image, which is on no axis. */
export function writeSweep(folder: string, conc = [1, 4, 16, 64, 256]) {
  const base = served('b200').agg(dep8).fixedSeq(8192, 1024).conc(conc).name('dsr1-b200');
  const benchmarks = base.vary(axes, (benchmark, { layout, fraction, chunk, page }) =>
    benchmark
      .agg(layout)
      .image(page === 64 ? 'sglang:nightly' : 'sglang:v1')
      .flags({ 'mem-fraction-static': fraction, 'chunked-prefill-size': chunk, 'page-size': page }),
  );
  benchmarks.forEach((benchmark, job) => {
    const allocation = only(benchmark);
    const { layout, fraction, chunk } = allocation.axes as { layout: string; fraction: number; chunk: number };
    const files = conc.map((each, index) => {
      const noise = 1 + 0.06 * Math.sin(job * 12.9 + index * 78.2);
      const fit = 1 - 0.05 * Math.abs(Math.log2(chunk / 2048) - Math.log2(each) / 2);
      const speed = noise * fit * (layout === 'tp8' ? 1.4 : 1) * fraction ** (Math.log2(each) / 4 - 0.5);
      return [pointFile(allocation, each), rawResult(each, { speed, model_id: allocation.model.id })];
    });
    writeRun(folder, allocation, { job, files: Object.fromEntries(files) });
  });
  return folder;
}
