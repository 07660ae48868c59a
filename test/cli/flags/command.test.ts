import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { flagsInHelp } from '../../../cli/flags/help.js';
import { saveHelp } from '../../../cli/flags/save-help.js';
import { readImageCatalogues } from '../../../cli/flags/store.js';
import { loadPlan } from '../../../cli/generate/load-plan.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';

// Every form of entry that argparse prints, with the prose and log lines that surround them.
const help = `INFO 08-20 --not-a-flag in a log line
usage: serve [--quiet] [--ranks RANKS]
             [--cache | --no-cache]

options:
  --ranks RANKS, --tp RANKS, -t RANKS
                        How many.
                        --mentioned in passing.
  --size, --length SIZE
  --quiet               Say less, unlike --loud.
  --cache, --no-cache   (default: True)
  --enable-graphs, --disable-graphs
  --parser {a,b} or name registered in --plugin
  --traces {model,all} [{model,all} ...]

For example:
   --json-arg.key value
`;
const longHelp = help + Array.from({ length: 20 }, (_, index) => `  --option-${index} N\n`).join('');

const benchmarkModule = `import { cluster, defineModel, tp1 } from 'benchsmith';
export default cluster('h200').bare().model(defineModel({ id: 'org/m', prefix: 'm', precision: 'fp8' }))
  .engine('sglang').image('lab/engine:0820')
  .agg(tp1).flags({ quiat: true, 'tp-size': undefined }).fixedSeq(8, 8).conc(1);
`;

const expected = [
  { name: 'cache', type: 'negatable' },
  { name: 'enable-graphs', type: 'negatable' },
  { name: 'no-enable-graphs', aliases: ['disable-graphs'], type: 'switch' },
  { name: 'parser', type: 'any' },
  { name: 'quiet', type: 'switch' },
  { name: 'ranks', aliases: ['tp'], type: 'any' },
  { name: 'size', aliases: ['length'], type: 'any' },
  { name: 'traces', type: 'string', list: true, choices: ['all', 'model'] },
];

test.each([
  ['as printed', help],
  ['through a terminal', help.replaceAll('\n', '\r\n').replaceAll('--quiet', '\u001b[1;36m--quiet\u001b[0m')],
  ['under srun --label', help.replace(/^/gm, '0: ')],
])('reads help %s', (_, text) => {
  expect(flagsInHelp(text)).toEqual(expected);
});

test('saves one catalogue to an image, whatever the encoding of its help', async () => {
  vi.spyOn(console, 'error')
    .mockImplementationOnce(() => {})
    .mockImplementationOnce(() => {});
  const folder = sandbox({ 'a.txt': `\uFEFF${longHelp}`, 'b.txt': Buffer.from(`\uFEFF${longHelp}`, 'utf16le') });
  await saveHelp('lab/../engine:x', join(folder, 'a.txt'), folder);
  const first = readImageCatalogues(folder);
  await saveHelp('lab/../engine:x', join(folder, 'b.txt'), folder);
  expect(first).toMatchObject([{ image: 'lab/../engine:x', flags: expect.arrayContaining(expected) }]);
  expect(readImageCatalogues(folder)).toEqual(first);
});

test('refuses what is not a whole help, and writes nothing', async () => {
  const folder = sandbox({ 'summary.txt': help, 'huge.txt': Buffer.alloc(9 * 2 ** 20) });
  await expect(saveHelp('x', join(folder, 'summary.txt'), folder)).rejects.toThrow(/lists 8 flags.*--help=all/);
  await expect(saveHelp('x', join(folder, 'huge.txt'), folder)).rejects.toThrow(/limit of 8 MiB/);
  await expect(saveHelp('x', join(folder, 'summary.txt'), join(folder, 'typo'))).rejects.toThrow(/no folder/);
  expect(readdirSync(folder).sort()).toEqual(['huge.txt', 'summary.txt']);
});

test('names a damaged catalogue', () => {
  const folder = sandbox({ 'flags/x.flags.json': '{"version": 1,' });
  expect(() => readImageCatalogues(folder)).toThrow(
    expect.objectContaining({ code: 'bad-catalogue', place: { file: join(folder, 'flags/x.flags.json') } }),
  );
});

test('check uses the catalogue that flags saves', async () => {
  const folder = sandbox({ 'help.txt': longHelp, 'recipes/a.ts': benchmarkModule });
  expect(await benchsmith(folder, ['flags', 'lab/engine:0820', 'help.txt'])).toMatchObject({ exitCode: 0, stdout: '' });
  const { diagnostics } = await loadPlan({ recipes: join(folder, 'recipes'), types: false });
  expect(diagnostics.filter(({ code }) => code === 'unknown-flag')).toMatchObject([
    { message: 'lab/engine:0820 has no flag quiat. Did you mean quiet?' },
  ]);
});
