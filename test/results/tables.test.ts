import { expect, test } from 'vitest';
import { formatRecords, formatTables } from '../../cli/results/formats.js';
import { tp8 } from '../../dsl/index.js';
import { collect } from '../../results/collect.js';
import { recordsOf } from '../../results/tables/records.js';
import { tablesOf } from '../../results/tables/tables.js';
import { sandbox } from '../support/sandbox.js';
import { rawResult } from './support/files.js';
import { only, pointFile, served, single, srtctlRun, writeRun } from './support/runs.js';
import { writeRepeats } from './support/sweep.js';

function csvOf(records: ReturnType<typeof recordsOf>) {
  const [names, ...rows] = formatRecords(records, 'csv')
    .trim()
    .split('\n')
    .map((line) => line.split(/,(?! )/));
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
}

test('axes reach tables and records under both launchers, and take no other column', async () => {
  const runs = sandbox();
  const axes = { 'page.size': [-1, 64], radix: [false], status: ['=x'], constructor: [null] };
  const [first, second] = single.conc(4).vary(axes, (each, point) => each.flags({ 'page-size': point['page.size'] }));
  writeRun(runs, only(first));
  srtctlRun(runs, only(second));
  writeRun(runs, only(single.name('unvaried').conc(4)), { job: 2 });
  const collection = await collect([runs]);

  const common = { status: 'passed', axis_status: '=x', radix: false, constructor: null };
  const records = recordsOf(collection);
  expect(records.slice(0, 2)).toMatchObject([-1, 64].map((size) => ({ ...common, 'page.size': size })));
  expect(csvOf(records)).toMatchObject([
    { 'page.size': '-1', radix: 'false', status: 'passed', axis_status: "'=x" },
    { 'page.size': '64' },
    { 'page.size': '', constructor: '' },
  ]);
  const text = formatTables(tablesOf(collection), 'text');
  expect(text).toMatch(/Benchmark +page\.size +radix +status \(axis\) +constructor +Topology/);
  expect(text).toMatch(/ -1 +false +=x +none +TP8[^]*unvaried +- +- +- +- +TP8/);
  expect(formatTables(tablesOf(collection), 'markdown')).toMatch(/\| page\.size +\| radix/);
});

test('records hold every percentile that the client wrote', async () => {
  const [runs, allocation] = [sandbox(), only(single.conc(4))];
  const raw = rawResult(4, { 'p99.9_ttft_ms': 2500, p99_tpot_ms: 20, p75_itl_ms: 0 });
  writeRun(runs, allocation, { files: { [pointFile(allocation, 4)]: raw } });
  const [row] = csvOf(recordsOf(await collect([runs])));
  expect(row).toMatchObject({ 'p99.9_ttft': '2.5', p99_tpot: '0.02', p99_intvty: '50' });
  expect(row).not.toHaveProperty('p75_itl');
});

test("a replay's tables show the end-to-end p90, and its records keep the median too", async () => {
  const runs = sandbox();
  writeRun(runs, only(served().agg(tp8).agentic().conc(4)));
  const collection = await collect([runs]);
  // Each request takes 2 s for 100 tokens. Their times per token are 10, 20 ... 100 ms.
  expect(recordsOf(collection)[0]).toMatchObject({
    p90_e2e_norm_intvty: 50,
    median_intvty: expect.closeTo(1000 / 55),
    p99_ttft: expect.closeTo(0.991),
  });
  const [{ columns, rows }] = tablesOf(collection);
  expect(rows[0].cells[columns.findIndex(({ title }) => title === 'Tok/s/user (p90 E2E)')]).toBe('50.0');
  expect(JSON.stringify(collection.points[0].aggregate)).not.toContain('p99');
});

test('a repeated point is one row, with its median and its spread', async () => {
  const collection = await collect([writeRepeats(sandbox(), 1)]);
  expect(recordsOf(collection)).toMatchObject([
    {
      repeats: 3,
      median_intvty: expect.closeTo(1000 / 11),
      median_intvty_min: expect.closeTo(900 / 11),
      median_intvty_max: expect.closeTo(100),
      tput_per_gpu_spread: expect.closeTo(0.2),
    },
  ]);
  expect(formatTables(tablesOf(collection), 'text')).toMatch(/Repeats +Tok\/s spread.*\n.* 3 +20\.0% +20\.0%/);
});
