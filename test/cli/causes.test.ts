import { expect, it } from 'vitest';
import { describeCauses } from '../../cli/causes.js';
import { range } from '../../dsl/index.js';
import { benchsmith, sandbox } from '../support/sandbox.js';

const found = (severity, message, line: number, more = {}) => ({
  code: 'c',
  severity,
  message,
  place: { file: 'r.ts', line },
  allocations: [`a${line}`],
  ...more,
});
const hint = expect.stringContaining('--verbose');

it('states one message once, with its count, and a few different ones each', () => {
  const same = range(1, 40).map((line) => found('warning', 'No flag a-b.', line));
  expect(describeCauses([...same, found('warning', 'No flag c-d.', 41)])).toEqual([
    'r.ts:1 warning [c] No flag a-b. (40 allocations, such as a1; 40 places)',
    'r.ts:41 warning [c] No flag c-d. (in a41)',
    hint,
  ]);
});

it('joins many messages that differ in their numbers, and keeps other causes of the code apart', () => {
  const nightlies = range(1, 11).map((line) => found('note', `Release 1.${line} needs an index.`, line));
  expect(describeCauses([...nightlies, found('note', 'It needs a build.', 12)])).toEqual([
    'r.ts:1 note [c] Release 1.1 needs an index. (11 allocations, such as a1; 11 places; 11 messages like this)',
    'r.ts:12 note [c] It needs a build. (in a12)',
    hint,
  ]);
});

it('shows a few errors each at its place and last, and does not count what is waived with what is not', () => {
  const all = [
    found('error', 'Bad.', 1, { allocations: [] }),
    found('error', 'Bad.', 2),
    found('warning', 'Odd.', 3),
    found('warning', 'Odd.', 4, { waived: 'it ran' }),
  ];
  expect(describeCauses(all)).toEqual([
    'r.ts:3 warning [c] Odd. (in a3)',
    'r.ts:4 waived [c] Odd. (in a4; because it ran)',
    'r.ts:1 error [c] Bad.',
    'r.ts:2 error [c] Bad. (in a2)',
  ]);
});

it('gives the details on request, and ends by saying that scripts are missing', async () => {
  const folder = sandbox({
    'recipes/r.ts': `import { cluster, tp8 } from 'benchsmith';
const base = cluster('mi355x').agg(tp8).fixedSeq(8192, 1024).conc(8);
export const plain = base;
export const a = base.name('a').srt({ profiling: { type: 'torch' } });
export const b = base.name('b').srt({ profiling: { type: 'torch' } });`,
  });
  const notes = (text: string) => text.split('\n').filter((line) => line.includes('note [no-sbatch]'));
  const lastLine = /\ngenerated: 3 allocations, .* 2 have no sbatch script: .*$/;
  for (const run of ['first', 'unchanged']) {
    const { stderr } = await benchsmith(folder, ['generate']);
    expect(notes(stderr), run).toEqual([expect.stringContaining('(2 allocations, such as a; 2 places)')]);
    expect(stderr, run).toMatch(lastLine);
  }
  expect(notes((await benchsmith(folder, ['generate', '--verbose'])).stderr)).toHaveLength(2);
  expect(notes((await benchsmith(folder, ['check', '--verbose'])).stdout)).toHaveLength(2);
});
