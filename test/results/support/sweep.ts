/** A made-up sweep from `.vary()`, whose settings trade speed for one user against throughput. */
import { dep8, tp4, tp8 } from '../../../dsl/index.js';
import { rawResult } from './files.js';
import { only, pointFile, served, single, writeRun } from './runs.js';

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

/** A search that probes 1, 4, 16, 64 and 32, of which those up to `limit` meet its objective. */
export function writeSearch(folder: string, name: string, limit: number, job: number, isSettled = true) {
  const allocation = only(single.name(name).search({ conc: [1, 64], meet: { tokensPerUser: { p50: 70 } } }));
  const order = [1, 4, 16, 64, 32];
  const probes = order.map((conc) => ({ conc, figures: { throughput: conc }, meets: [conc <= limit] }));
  const tier = isSettled ? { conc: limit, outcome: 'found', why: `Beyond ${limit} it is too slow.` } : { conc: limit };
  const results = order.map((conc) => [
    pointFile(allocation, conc),
    rawResult(conc, { model_id: allocation.model.id }),
  ]);
  const files = { ...Object.fromEntries(results), 'logs/search.json': { next: null, tiers: [tier], probes } };
  const points = order.map((conc) => ({ stage: 'fixedSeq', conc, status: 'passed' }));
  return writeRun(folder, allocation, { job, files, status: { points } });
}

/** One point in three rounds, of which the second is 10% faster than the first, and the third 10% slower. */
export function writeRepeats(folder: string, job: number) {
  const allocation = only(single.name('steady').conc(8).repeat(3));
  const files = allocation.stages.map((stage, round) => [
    pointFile(allocation, 8).replace('logs/', `logs/${('part' in stage && stage.part) || '.'}/`),
    rawResult(8, { speed: [1, 1.1, 0.9][round], model_id: allocation.model.id }),
  ]);
  return writeRun(folder, allocation, { job, files: Object.fromEntries(files) });
}
