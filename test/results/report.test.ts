import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { defineModel, models, tp4 } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { collect } from '../../results/collect.js';
import { compare } from '../../results/compare.js';
import { pageOf } from '../../results/report/page.js';
import { picturesOf } from '../../results/report/pictures.js';
import { reportOf } from '../../results/report/report.js';
import { hasTool } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { openPage } from './support/browser.js';
import { lmEvalResult, powerFiles } from './support/files.js';
import { disagg, failedJob, only, pointFile, served, single, writeRun } from './support/runs.js';
import { writeRepeats, writeSearch, writeSweep } from './support/sweep.js';

const markup = '</script><b id="made">&amp;';
const model = defineModel({ ...models['dsr1-fp8'], id: `org/${markup}` });

/** On one hardware, `disagg` beats `single` everywhere. The other hardware has one curve. */
async function sample() {
  const [runs, earlier] = [sandbox(), sandbox()];
  const fast = only(disagg.model(model).image(`sglang:${markup}`).conc([8, 16, 32]).power());
  const slow = only(single.model(model).conc([4, 8, 16]));
  const other = only(
    served('b200').model(model).agg(tp4).fixedSeq(8192, 1024).speculate({ method: 'mtp', steps: 1 }).conc([4, 8]),
  );
  const times = [-1, 2, 5, 8, 11, 14, 17, 20, 23, 26, 29, 32, 35, 38];
  writeRun(runs, fast, { job: 1, speed: 4, files: powerFiles({ prefill: 8, decode: 8 }, { times }) });
  writeRun(runs, slow, {
    job: 2,
    files: { [pointFile(slow, 16)]: undefined },
    status: failedJob(`Worker said ${markup}`),
  });
  writeRun(runs, other, { job: 3 });
  writeRun(runs, only(single.conc([8]).eval('gsm8k'), 1), {
    job: 4,
    files: { 'logs/eval_results/results_1.json': lmEvalResult(0.8, 0.95) },
  });
  writeRun(earlier, only(disagg.model(model).conc([8, 16, 32])), { speed: 5 });
  const collection = await collect([runs]);
  return reportOf(collection, compare(collection, await collect([earlier])), 5);
}

async function open(html: string) {
  const { close, ...opened } = await openPage(join(sandbox({ 'report.html': html }), 'report.html'));
  onTestFinished(close);
  return opened;
}

const poll = (read: () => Promise<unknown>) => expect.poll(read, { timeout: 120_000 });

test.skipIf(!hasTool('chromium'))(
  'the page draws, filters and explains its points offline, and names stay text',
  async () => {
    const { page, trouble } = await open(pageOf(await sample()));
    const dots = (chart: string) => page.locator(`[class*=dots_${chart}] path`);
    /** The number of corners of each frontier line. */
    const frontiers = async () => {
      const paths = await page.locator('.mark-line[class*=frontier_interactivity] path').all();
      return Promise.all(paths.map(async (path) => (await path.getAttribute('d'))!.split('L').length));
    };

    await poll(() => dots('score').count()).toBe(2);
    const charts = ['interactivity_throughput', 'latency_throughput', 'conc_ttft', 'interactivity_joules'];
    expect(await Promise.all(charts.map((chart) => dots(chart).count()))).toEqual([7, 7, 7, 3]);
    expect(await frontiers()).toEqual([3, 2]);
    const text = await page.locator('main').innerText();
    for (const part of [
      `org/${markup}`,
      `Worker said ${markup}.`,
      'under the threshold of 91.00%',
      '-20.0%',
      'regressed',
    ]) {
      expect(text).toContain(part);
    }

    await dots(charts[0]).first().hover();
    expect(await page.locator('#tip').innerText()).toMatch(/disagg[^]*1P TP8 \+ 1D DEP8[^]*80 of 80/);
    await dots(charts[0]).first().click();
    expect(await page.locator('dialog').innerText()).toContain(
      `other points\nprefill.image\nsglang:${markup}\ndecode.image\nsglang:${markup}\nSettings\nmodel.id`,
    );
    await page.keyboard.press('Escape');

    await page.getByRole('checkbox', { name: 'mtp' }).uncheck();
    await poll(frontiers).toEqual([3]);
    await page.getByRole('checkbox', { name: 'mtp' }).check();
    await page.getByRole('checkbox', { name: 'mi355x-amds' }).uncheck();
    await poll(() => dots(charts[0]).count()).toBe(2);
    expect(await page.locator('.results tr[data-id]:visible').count()).toBe(2);

    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByText('Save as SVG').first().click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toMatch(/^<svg[^]*Throughput against interactivity/);
    await page.getByRole('checkbox', { name: 'sglang' }).uncheck();
    await poll(() => dots(charts[0]).count()).toBe(0);
    expect([await page.locator('#made').count(), trouble]).toEqual([0, []]);
  },
);

test.skipIf(!hasTool('chromium'))('a sweep of 200 shows its frontier, and can be filtered and asked', async () => {
  const collection = await collect([writeSweep(sandbox())]);
  const { page, trouble } = await open(pageOf(reportOf(collection)));
  const legend = () => page.locator('.role-legend-label text').allTextContents();
  const tabled = () => page.locator('.results tbody:visible b').allTextContents();
  const facet = (name: string) => page.locator('details', { has: page.getByText(name, { exact: true }) });
  const sorted = async (names: Promise<string[]>) => (await names).sort();
  const all = collection.points.map(({ series, conc, metrics }) => ({ series, conc, ...metrics! }));
  const frontierOf = (points: typeof all) => {
    const unbeaten = points.filter(
      (a) => !points.some((b) => b.throughput > a.throughput && b.interactivity! >= a.interactivity!),
    );
    return [...new Set(unbeaten.map(({ series }) => series))].sort();
  };

  await poll(() => sorted(legend())).toEqual(frontierOf(all));
  expect(await sorted(tabled())).toEqual(frontierOf(all));
  const styles = await page
    .locator('.role-legend-symbol path')
    .evaluateAll((paths) => paths.map((path) => `${path.getAttribute('fill')} ${path.getAttribute('d')}`));
  expect(new Set(styles).size).toBe(frontierOf(all).length);
  await page.getByLabel('Show the other').check();
  await poll(() => page.locator(':is([class*=rest_interactivity], [class*=dots_interactivity]) path').count()).toBe(
    1000,
  );
  expect(await tabled()).toHaveLength(200);
  await page.getByLabel('Show the other').uncheck();

  const bestOf = (points: typeof all) => {
    const [{ series, conc }] = points.toSorted((a, b) => b.throughput - a.throughput);
    return `${series}\t${conc}\t`;
  };
  const fast = all.filter(({ interactivity }) => interactivity! >= 33);
  await page.getByLabel('Fewest tokens').fill('33');
  expect(await page.locator('.typed').innerText()).toContain(bestOf(fast));
  await page.getByLabel('Statistic of TTFT').selectOption('p90');
  await page.getByLabel('Most seconds').fill('0.9');
  expect(await page.locator('.typed').innerText()).toContain(bestOf(fast.filter(({ ttftP90 }) => ttftP90! <= 0.9)));
  await page.getByLabel('Fewest tokens').fill('9000');
  expect(await page.locator('.typed').innerText()).toContain('No measured point meets it');

  await facet('layout').getByLabel('tp8').uncheck();
  await page.getByLabel('Find a setting').fill('image');
  expect(await facet('agg.flags.page-size').isVisible()).toBe(false);
  await facet('agg.image').locator('summary').click();
  await facet('agg.image').locator('li', { hasText: 'nightly' }).getByText('only').click();
  expect(await page.locator('nav output').innerText()).toBe('25 of 200 benchmarks');
  await poll(() => sorted(legend())).toEqual(frontierOf(all.filter(({ series }) => /tp4.*page64/.test(series))));
  await page.getByLabel('Name', { exact: true }).fill('0.75 CHUNK2048, 0.9-chunk4096');
  await poll(legend).toEqual(
    ['0.9-chunk4096', '0.75-chunk2048'].map((part) => `dsr1-b200-layout-tp4-fraction${part}-page64`),
  );
  await page.getByLabel('Name', { exact: true }).fill('nothing of the kind');
  expect(await page.locator('main').innerText()).toContain('Nothing here passes the filters');
  await page.getByText('Reset').click();
  await poll(() => sorted(legend())).toEqual(frontierOf(all));

  const ink = () =>
    page
      .locator('.role-legend-label text')
      .first()
      .evaluate((text) => getComputedStyle(text).fill);
  const light = await ink();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await ink()).not.toBe(light);
  expect(trouble).toEqual([]);
});

test.skipIf(!hasTool('chromium'))('searches are ranked and drawn probe by probe, and repeats as a range', async () => {
  const runs = sandbox();
  writeSearch(runs, 'lesser', 16, 1);
  writeSearch(runs, 'greater', 32, 2);
  writeSearch(runs, 'cut', 4, 3, false);
  writeRepeats(runs, 4);
  const { page, trouble } = await open(pageOf(reportOf(await collect([runs]))));
  const searches = page.locator('section', { has: page.getByRole('heading', { name: 'Search for' }) });
  const ranking = () =>
    searches
      .locator('.role-axis-label text')
      .evaluateAll((all) =>
        all.sort((a, b) => a.getBoundingClientRect().y - b.getBoundingClientRect().y).map((each) => each.textContent),
      );
  const searched = () => page.locator('.slos tr', { hasText: 'Searched' }).innerText();

  await poll(ranking).toEqual(['greater', 'lesser', 'cut']);
  const texts = (await searches.locator('.role-mark text').allTextContents()).join(' ');
  expect(texts).toMatch(
    /^✓ 1 ✓ 4 ✓ 16 ✗ 64 ✓ 32 ✓ 1 ✓ 4 ✓ 16 ✗ 64 ✗ 32 .* found: .* at 32 found: .* at 16 unfinished$/,
  );
  expect(await searches.locator('table').innerText()).toContain('Beyond 32 it is too slow.');
  expect(await searched()).toContain('greater\t32\t');
  const bar = await page.locator('[class*=spread_x_interactivity_throughput] line').getAttribute('x2');
  expect(Number(bar)).toBeGreaterThan(100);

  await page.getByLabel('Name', { exact: true }).fill('cut');
  await poll(ranking).toEqual(['cut']);
  expect(await searched()).toContain('cut\t4\t');
  await page.getByText('Reset').click();
  await poll(ranking).toEqual(['greater', 'lesser', 'cut']);
  expect(trouble).toEqual([]);
});

test('the pictures are whole SVG documents, in which names stay text', async () => {
  const pictures = await picturesOf(await sample());
  expect([...pictures.keys()]).toEqual([expect.stringMatching(/^1-org-[a-z0-9-]+\.svg$/), 'evals.svg']);
  const [points, evals] = pictures.values();
  expect(points).toMatch(/^<svg[^]*org\/&lt;\/script&gt;[^]*<\/svg>$/);
  expect(points).toContain('Energy per token');
  expect(evals).toContain('single: gsm8k at 8');
  expect(points + evals).not.toMatch(/<b |NaN|Infinity|undefined/);
});

test("a result from the user's own server says so, even in a picture, and pushes no other off a frontier", async () => {
  const runs = sandbox();
  writeRun(runs, { ...only(single.conc(4)), server: { url: 'http://127.0.0.1:8000', pages: [] } }, { speed: 9 });
  writeRun(runs, only(disagg.conc(4)), { job: 2 });
  const report = reportOf(await collect([runs]));
  const [picture] = (await picturesOf(report)).values();
  expect(picture).toMatch(/>disagg<[^]*>single \(settings unverified\)</);
  expect(picture.match(/mark-line role-mark frontier_interactivity/g)).toHaveLength(2);
  expect(pageOf(report)).toMatch(
    /Has unverified settings[^]*<span>Server: http:\/\/127.0.0.1:8000, settings unverified/,
  );
});

test('points whose flags depend on the concurrency are still joined, by a dotted line', async () => {
  const runs = sandbox();
  const allocations = resolve(disagg.flags({ 'max-running-requests': ({ conc }) => conc }).conc([8, 16, 32]));
  allocations.forEach((allocation, job) => writeRun(runs, allocation, { job }));
  const [picture] = (await picturesOf(reportOf(await collect([runs])))).values();
  const [, line] = /series_interactivity_throughput_marks[^>]*><path [^>]*? d="([^"]*)"[^>]*stroke-dasharray/.exec(
    picture,
  )!;
  expect(line.split('L')).toHaveLength(3);
  expect(picture).toContain('Dotted: the settings differ');
});
