import { on } from 'node:events';
import { rmSync } from 'node:fs';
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

function watching(files: Record<string, string>) {
  const folder = sandbox(files);
  const watcher = benchsmith(folder, ['generate', '--watch']);
  onTestFinished(() => void watcher.kill());
  const chunks = on(watcher.stderr, 'data', { close: ['end'] });
  /** One change may bring several reports. */
  async function untilSaid(wanted: string) {
    for (let said = ''; !said.split(wanted).slice(1).join().includes('Watching');) {
      const { value, done } = await chunks.next();
      if (done) throw new Error(`The watcher ended, saying: ${said}`);
      said += value;
    }
  }
  return { folder, untilSaid, script: () => contentsOf(join(folder, 'generated'))['h200/a.sbatch'] };
}

it('generates again on each save, and outlives a mistake and the loss of its folder', async () => {
  const { folder, untilSaid, script } = watching({ 'recipes/r.ts': sweep });
  await untilSaid('2 allocations');
  writeFiles(folder, { 'recipes/r.ts': sweep.replace('gsm8k', 'gsm9k') });
  await untilSaid('There is no eval called gsm9k');
  rmSync(join(folder, 'recipes'), { recursive: true });
  await untilSaid('[no-recipes]');
  writeFiles(folder, { 'recipes/r.ts': sweep.replace('32', '64') });
  await untilSaid('2 allocations');
  expect(script()).toContain('CONC_LIST=16 64');
});

it("follows an edit of a team's check while watching", async () => {
  const rule = (message: string) => `import { defineCheck } from 'benchsmith';
export default defineCheck({ code: 'ours', allocation: () => ({ message: '${message}' }) });`;
  const { folder, untilSaid } = watching({ 'recipes/r.ts': sweep, 'recipes/rules.ts': rule('First.') });
  await untilSaid('warning [ours] First.');
  writeFiles(folder, { 'recipes/rules.ts': rule('Second.') });
  await untilSaid('warning [ours] Second.');
});

it('sees an edit of an ES module while watching', async () => {
  const { folder, untilSaid, script } = watching({
    'recipes/r.ts': recipe(`import { conc } from './_c.mjs';\nexport default base.name('a').conc(conc);`),
    'recipes/_c.d.mts': 'export const conc: number;',
    'recipes/_c.mjs': 'export const conc = 4;',
  });
  await untilSaid('1 allocation');
  writeFiles(folder, { 'recipes/_c.mjs': 'export const conc = 16;' });
  await untilSaid('1 allocation');
  expect(script()).toContain('CONC_LIST=16');
});

it.each(['process.exit(0);', 'await new Promise(() => {});'])('does not end green or silent on %s', async (code) => {
  const folder = sandbox({ 'recipes/r.ts': recipe(`${code}\nexport default base.conc(1);`) });
  const { exitCode, stderr } = await benchsmith(folder, ['generate']);
  expect(exitCode).not.toBe(0);
  expect(stderr).toContain('recipes/r.ts error [recipe-threw] This recipe ended the process');
});

it('reports a failure that a recipe forgot to await', async () => {
  const forgetful = recipe(`(async () => {\n  throw new Error('no file');\n})();\nexport default base.conc(1);`);
  const { exitCode, stderr } = await benchsmith(sandbox({ 'recipes/r.ts': forgetful }), ['generate']);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^recipes\/r.ts:4 error \[recipe-threw\] .* no file.*\n1 error/);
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
