import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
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
import { lmEvalResult, powerFiles } from './support/files.js';
import { disagg, failedJob, only, pointFile, served, single, writeRun } from './support/runs.js';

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
  const file = join(sandbox(), 'report.html');
  writeFileSync(file, html);
  const browser = await chromium.launch({
    executablePath: execFileSync('bash', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true });
  page.setDefaultTimeout(0);
  const trouble: string[] = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
  page.on('request', (request) => /^(file|blob):/.test(request.url()) || trouble.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  return { page, trouble };
}

test.skipIf(!hasTool('chromium'))(
  'the page draws, filters and explains its points offline, and names stay text',
  async () => {
    const { page, trouble } = await open(pageOf(await sample()));
    const dots = (chart: string) => page.locator(`[class*=dots_${chart}] path`);
    const poll = (read: () => Promise<unknown>) => expect.poll(read, { timeout: 120_000 });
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
    expect(await page.locator('tr[data-id]:visible').count()).toBe(2);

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

test('the pictures are whole SVG documents, in which names stay text', async () => {
  const pictures = await picturesOf(await sample());
  expect([...pictures.keys()]).toEqual([expect.stringMatching(/^1-org-[a-z0-9-]+\.svg$/), 'evals.svg']);
  const [points, evals] = pictures.values();
  expect(points).toMatch(/^<svg[^]*org\/&lt;\/script&gt;[^]*<\/svg>$/);
  expect(points).toContain('Energy per token');
  expect(evals).toContain('single: gsm8k at 8');
  expect(points + evals).not.toMatch(/<b |NaN|Infinity|undefined/);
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
