import { on } from 'node:events';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { progress } from '../../cli/progress.js';
import { contentsOf, recipe } from '../support/project.js';
import { benchsmith, sandbox, writeFiles } from '../support/sandbox.js';

const sweep = recipe(`console.log('not data');
export default base.name('a').conc([16, 32]).eval('gsm8k', { threshold: 'ungated' });`);

it('lists, explains and checks recipes', async () => {
  const folder = sandbox({ 'elsewhere/r.ts': sweep });
  const run = (...args: string[]) => benchsmith(folder, [...args, '--recipes', 'elsewhere']);
  expect((await run('list')).stdout).toMatchInlineSnapshot(`
    "allocation  nodes  GPUs  runs
    a               1     8  64x64 at 16 32
    a-gsm8k         1     8  gsm8k at 32 (ungated)"
  `);
  const [evals, throughput, explained, unknown] = await Promise.all([
    run('list', '--evals-only', '--json'),
    run('list', '--throughput-only', '--json'),
    run('explain', 'gsm', '--json'),
    run('explain', 'a-gsm9k'),
  ]);
  expect(JSON.parse(evals.stdout)).toMatchObject([{ name: 'a-gsm8k', evals: [{ threshold: null }] }]);
  expect(JSON.parse(throughput.stdout)).toMatchObject([
    { name: 'a', nodes: 1, gpus: 8, gpuHours: 64, points: [16, 32] },
  ]);
  expect(JSON.parse(explained.stdout).deployment.roles[0].flags['context-length']).toBe(9472);
  expect(unknown).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining('Did you mean a-gsm8k?') });

  writeFiles(folder, { 'elsewhere/bad.ts': recipe(`export default base\n  .context(8)\n  .conc(1);`) });
  const checked = await run('check', '--json');
  expect(checked.exitCode).toBe(1);
  expect(JSON.parse(checked.stdout)).toContainEqual(
    expect.objectContaining({ severity: 'error', place: { file: 'elsewhere/bad.ts', line: 4 } }),
  );
});

it('exits 2 on wrong usage, and 0 on --help', async () => {
  const calls = [['--help'], ['nonsense'], ['generate', '--srt-layout', 'v3']];
  const results = await Promise.all(calls.map((args) => benchsmith(sandbox(), args)));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 2, 2]);
});

it('generates again on each save, and outlives a mistake', async () => {
  const folder = sandbox({ 'recipes/r.ts': sweep });
  const watcher = benchsmith(folder, ['generate', '--watch']);
  onTestFinished(() => void watcher.kill());
  const chunks = on(watcher.stderr, 'data');
  async function nextReport(save?: string) {
    if (save) writeFiles(folder, { 'recipes/r.ts': save });
    let said = '';
    while (!said.includes('Watching')) said += (await chunks.next()).value;
    return said;
  }
  expect(await nextReport()).toContain('2 allocations');
  expect(await nextReport(sweep.replace('gsm8k', 'gsm9k'))).toContain('There is no eval called gsm9k');
  expect(await nextReport(sweep.replace('32', '64'))).toContain('2 allocations');
  expect(contentsOf(join(folder, 'generated'))['h200/a.sbatch']).toContain('CONC_LIST=16 64');
});

it.each([
  [true, ['\rwork: 2 of 4', '\rwork: 3 of 4', '\r\x1b[K']],
  [false, ['work: 2 of 4\n']],
])('shows progress only once work is long (on a terminal: %s)', (isTTY, expected) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const written = [];
  const meter = progress('work', 4, { isTTY, write: (text) => written.push(text) });
  for (let step = 0; step < 4; step++) {
    meter.advance(1);
    vi.advanceTimersByTime(1500);
  }
  meter.end();
  expect(written).toEqual(expected);
});
