import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../dsl/package-path.js';
import { openPage } from '../results/support/browser.js';
import { rawResult } from '../results/support/files.js';
import { disagg, only, pointFile, writeRun } from '../results/support/runs.js';
import { writeSweep } from '../results/support/sweep.js';
import { hasTool } from '../support/requirements.js';
import { type Measurement, seconds } from './measurement.js';

const conc = [1, 2, 4, 8, 16, 32, 64, 128];

/** Jobs of eight points over five workloads, with the lists of lengths that make a real result file large. */
function writeRuns(folder: string, points: number) {
  for (let job = 0; job < points / conc.length; job++) {
    const lengths = { isl: 1024 * (1 + (job % 5)), osl: 1024 };
    const benchmark = disagg.fixedSeq(lengths.isl, lengths.osl).flags({ 'max-running-requests': 128 + job });
    const allocation = only(benchmark.name(`benchmark-${job}`).conc(conc));
    const files = conc.map((each) => {
      const drawn = new Array(each * 10).fill(1000);
      return [
        pointFile(allocation, each),
        rawResult(each, { speed: 1 + job / 500, lengths, input_lens: drawn, output_lens: drawn }),
      ];
    });
    writeRun(folder, allocation, { job, files: Object.fromEntries(files) });
  }
}

async function timesFor(points: number) {
  const cwd = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  const time = (command: string) =>
    seconds(() => execa(process.execPath, [packagePath('cli/bin.js'), command, 'runs'], { cwd, stdout: 'ignore' }), 3);
  try {
    writeRuns(join(cwd, 'runs'), points);
    return { collect: await time('collect'), report: await time('report') };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** The page of 200 benchmarks with 10 points each. Each time ends with a drawn frame. */
async function pageTimes(): Promise<Measurement[]> {
  const cwd = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  writeSweep(join(cwd, 'runs'), [...conc, 256, 512]);
  await execa(process.execPath, [packagePath('cli/bin.js'), 'report', 'runs'], { cwd });
  const { page, close } = await openPage(join(cwd, 'report.html'));
  const frame = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const toggle = (selector: string) => () => page.locator(selector).first().dispatchEvent('click').then(frame);
  try {
    const open = await seconds(() => page.reload().then(frame), 3);
    const filter = await seconds(toggle('nav [type=checkbox]'), 4);
    const rest = await seconds(toggle('.rest input'), 1);
    return [
      { name: 'the page of 2,000 points, to open', value: open, unit: 's', atMost: 3 },
      { name: 'the page of 2,000 points, to filter', value: filter, unit: 's', atMost: 0.5 },
      { name: 'the page of 2,000 points, to show them all', value: rest, unit: 's', atMost: 3 },
    ];
  } finally {
    await close();
    rmSync(cwd, { recursive: true });
  }
}

export default async (): Promise<Measurement[]> => {
  const [small, large] = [await timesFor(2000), await timesFor(8000)];
  const commands: Measurement[] = (['collect', 'report'] as const).flatMap((command) => [
    { name: `${command}, 2,000 points in 250 runs`, value: small[command], unit: 's', atMost: 10 },
    {
      name: `${command}, growth for four times the points`,
      value: large[command] / small[command],
      unit: 'x',
      atMost: 4.4,
    },
  ]);
  return [...commands, ...(hasTool('chromium') ? await pageTimes() : [])];
};
