import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { contentsOf, generateIn, recipe } from '../support/project.js';
import { sandbox } from '../support/sandbox.js';

const sound = recipe(`export default base.name('a').env({ NOTE: 'é' }).conc(1);`);

it.each([
  [
    'throws',
    recipe(`throw new Error('no');`),
    'recipes/r.ts:3 error [recipe-threw] Loading this recipe threw Error: no.',
  ],
  ['throws no error object', recipe(`throw Object.create(null);`), 'recipes/r.ts error [recipe-threw]'],
  ['has a syntax error', recipe(`export default base.conc([1);`), 'recipes/r.ts:3 error [syntax]'],
  [
    'has a type error',
    recipe(`export default cluster('mi356x');`),
    'recipes/r.ts:3 error [type] There is no cluster called mi356x.',
  ],
  [
    'imports what is not there',
    recipe(`export { default } from './gone.js';`),
    "recipes/r.ts:3 error [type] Cannot find module './gone.js'",
  ],
  ['exports nothing', recipe(`base.conc(1);`), 'recipes/r.ts error [no-benchmarks]'],
  ['is empty', '', 'recipes/r.ts error [no-benchmarks]'],
  [
    'is unfinished',
    recipe(`export default base;`),
    'recipes/r.ts:2 error [missing-step] This benchmark still needs .conc().',
  ],
  [
    'repeats a concurrency',
    recipe(`export default base\n  .conc([4, 4]);`),
    'recipes/r.ts:4 error [invalid-value] conc: lists 4 twice',
  ],
  [
    'has a bad value in mid-chain',
    recipe(`export default base\n  .env({ 'A B': 1 })\n  .conc(1);`),
    'recipes/r.ts:4 error [invalid-value] env.A B:',
  ],
  [
    'has names that differ only in case',
    recipe(`export const a = base.name('x').conc(1);\nexport const b = base.name('X').conc(1);`),
    /recipes\/r.ts:4 error \[duplicate-name\] .*recipes\/r.ts:3/,
  ],
  ['has a range that explodes', recipe(`export default base.conc(range(1, 1e9));`), 'recipes/r.ts:3 error [too-large]'],
  [
    'has a product that explodes',
    recipe(`export default range(1, 9999).flatMap((a) => range(1, 9999).map((b) => base.conc(a + b)));`),
    'recipes/r.ts:3 error [too-large]',
  ],
  [
    'is saved as UTF-16',
    Buffer.from(`\ufeff${sound}`, 'utf16le'),
    'recipes/r.ts error [unreadable-file] This file is not UTF-8 text.',
  ],
])('names the place and the cause when a recipe %s', async (_, source, message) => {
  const folder = sandbox({ 'recipes/r.ts': source });
  const { ok, said } = await generateIn(folder);
  expect(said).toMatch(message);
  expect(said).toMatch(/^[^\n]+\n1 error\. generated is unchanged\.$/);
  expect([ok, existsSync(join(folder, 'generated'))]).toEqual([false, false]);
});

it.each([
  [`base.engine('llama.cpp')`, "'llama.cpp' is not a choice here. Did you mean llamacpp?"],
  [`base.frontend('nginx')`, /Choose from .*sglang-router/],
  [`base.transfer('rdma')`, /Choose from .*nixl/],
  [`base.speculate({ method: 'guess', steps: 1 })`, /Choose from .*mtp/],
  [`base.fixedSeq(8, 8, { client: 'perf' })`, /Choose from .*aiperf/],
  [`cluster('mi356x')`, /There is no cluster called mi356x\..* Did you mean mi355x\?/],
])('offers the choices for %s', async (call, message) => {
  expect((await generateIn(sandbox({ 'recipes/r.ts': recipe(`export default ${call};`) }))).said).toMatch(message);
});

it('names the engine in a type error about flags, as an editor does', async () => {
  const { said } = await generateIn(sandbox({ 'recipes/r.ts': recipe(`export default base.flags([1]).conc(1);`) }));
  expect(said).toContain('FlagSettings<"sglang">');
});

it('says so when there are no recipes', async () => {
  expect((await generateIn(sandbox())).said).toContain('There is no folder recipes.');
  expect((await generateIn(sandbox({ 'recipes/r.yaml': '' }))).said).toContain('recipes holds no .ts file.');
});

it('reads a recipe with a byte-order mark and CRLF, under a path with spaces, like a clean one', async () => {
  const clean = sandbox({ 'recipes/r.ts': sound });
  const saved = join(
    sandbox({ 'my (new) project/recipes/r.ts': `\ufeff${sound.replaceAll('\n', '\r\n')}` }),
    'my (new) project',
  );
  for (const folder of [clean, saved]) expect(await generateIn(folder)).toMatchObject({ ok: true });
  expect(contentsOf(join(saved, 'generated'))).toEqual(contentsOf(join(clean, 'generated')));
});

it("finds benchmarks in subfolders, collections and promises, once each, and lets recipes use Node's modules", async () => {
  const folder = sandbox({
    'recipes/_base.ts': recipe(`export { base };`),
    'recipes/a.ts': `import { base } from './_base.js';\nexport const a = base.name('a').conc(1);\nexport default { again: [a] };`,
    'recipes/deep/b.ts': `import { basename } from 'node:path';\nimport { base } from '../_base';\nexport * from '../a.ts';\nexport default [new Map([[1, Promise.resolve(base.name(basename(import.meta.url, '.ts')).conc(1))]])];`,
  });
  expect((await generateIn(folder)).said).toContain('generated: 2 allocations');
  expect(contentsOf(folder)['generated/h200/b.sbatch']).toContain('recipes/deep/b.ts');
});
