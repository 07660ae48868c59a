import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { generateIfNeeded } from '../../cli/generate/last-run.js';
import * as loading from '../../cli/generate/load-plan.js';
import { contentsOf, recipe } from '../support/project.js';
import { hasTool } from '../support/requirements.js';
import { benchsmith, sandbox, writeFiles } from '../support/sandbox.js';

async function run(folder: string, options = {}) {
  const [print, load] = [vi.spyOn(console, 'error').mockImplementation(() => {}), vi.spyOn(loading, 'loadPlan')];
  try {
    const ok = await generateIfNeeded({ recipes: join(folder, 'recipes'), out: join(folder, 'generated'), ...options });
    return { ok, loaded: load.mock.calls.length > 0, said: print.mock.calls.join('\n') };
  } finally {
    vi.restoreAllMocks();
  }
}

describe.skipIf(!hasTool('shellcheck'))('a run with nothing to do', () => {
  it('is skipped, saying the same, until a recipe or a generated file changes', async () => {
    const folder = sandbox({ 'recipes/r.ts': recipe(`export default base.name('a').image('sglang:latest').conc(1);`) });
    await run(folder);
    const full = await run(folder, { cache: false });
    expect(full.said).toContain('warning');
    expect(await run(folder)).toEqual({ ...full, loaded: false });

    await run(folder, { check: true });
    rmSync(join(folder, 'generated/h200/a.yaml'));
    expect(await run(folder, { check: true })).toMatchObject({ ok: false, loaded: true });
    expect((await run(folder)).said).toContain('1 file written');
    writeFiles(folder, { 'recipes/more/b.ts': recipe(`export default base.name('b').conc(1);`) });
    expect((await run(folder)).said).toContain('2 allocations');
  });

  it('is not skipped when a setup script appears or changes', async () => {
    const folder = sandbox({
      'recipes/r.ts': recipe(`export default base.name('a').setupScript('./patch.sh').conc(1);`),
    });
    await run(folder);
    expect((await run(folder)).said).toContain('[missing-script]');
    for (const text of ['old', 'new']) {
      writeFiles(folder, { 'patch.sh': text });
      expect((await run(folder, { check: true })).said).toMatch(/^\S*a.sbatch is out of date/);
      await run(folder);
      expect(await run(folder)).toMatchObject({ ok: true, loaded: false });
    }
  });

  it('is never skipped by --check', async () => {
    const folder = sandbox({ 'recipes/r.ts': recipe(`export default base.name('a').conc(1);`) });
    await run(folder);
    await run(folder, { check: true });
    expect(await run(folder, { check: true })).toMatchObject({ ok: true, loaded: true });
  });

  const module = (level: number) => `export const conc = ${level};`;
  const using = (source: string) => recipe(`${source}\nexport default base.name('a').conc(conc);`);

  it.each([
    ['a module behind a comment', `import { conc } from /* shared */ '../level.js';`, 'level.ts', module],
    ['a module through another', `import { conc } from './_again.js';`, 'level.ts', module],
    ['a computed import', "const { conc } = await import(`../${'level'}.js`);", 'level.ts', module],
    ['JSON', `import conc from '../level.json';`, 'level.json', (level: number) => `[${level}]`],
  ])('is skipped for a recipe that reads %s, until that changes', async (_, source, file, textOf) => {
    const folder = sandbox({ 'recipes/r.ts': using(source), 'recipes/_again.ts': `export * from '../level.js';` });
    for (const level of [1, 2]) {
      writeFiles(folder, { [file]: textOf(level) });
      expect(await run(folder)).toMatchObject({ ok: true, loaded: true });
      expect(contentsOf(folder)['generated/h200/a.sbatch']).toContain(`CONC_LIST=${level}`);
      expect(await run(folder)).toMatchObject({ ok: true, loaded: false });
    }
  });

  it('is not skipped when an import comes to mean another file', async () => {
    const folder = sandbox({
      'recipes/r.ts': using(`const { conc } = await import('../site/' + 'level');`),
      'one/level.ts': module(1),
      'two/level/index.ts': module(2),
    });
    async function script() {
      await benchsmith(folder, ['generate']);
      return contentsOf(join(folder, 'generated'))['h200/a.sbatch'];
    }
    symlinkSync('one', join(folder, 'site'));
    expect(await script()).toContain('CONC_LIST=1');
    rmSync(join(folder, 'site'));
    symlinkSync('two', join(folder, 'site'));
    expect(await script()).toContain('CONC_LIST=2');
    writeFiles(folder, { 'two/level.ts': module(3) });
    expect(await script()).toContain('CONC_LIST=3');
  });

  it('is not skipped when a type that a recipe imports changes', async () => {
    const folder = sandbox({
      'recipes/r.ts': using(`import type { Level } from /* shared */ '../level.js';\nconst conc: Level = 1;`),
      'level.ts': 'export type Level = 1;',
    });
    await run(folder);
    writeFiles(folder, { 'level.ts': 'export type Level = 2;' });
    expect((await run(folder)).said).toContain('error [type]');
  });

  it('is not skipped when a flag catalogue appears', async () => {
    const folder = sandbox({ 'recipes/r.ts': using('const conc = 1;') });
    await run(folder);
    writeFiles(folder, { 'recipes/flags/a.flags.json': '{}' });
    await expect(run(folder)).rejects.toMatchObject({ code: 'bad-catalogue' });
  });

  it('is skipped for a recipe that only speaks of the outside', async () => {
    const source = `// One process, from 'a' Date.\nconst conc = Math.max(...new Set([1, Number('2')]));`;
    const folder = sandbox({ 'recipes/r.ts': using(source) });
    await run(folder);
    expect(await run(folder)).toMatchObject({ ok: true, loaded: false });
  });

  it.each([
    ['the clock', 'const conc = Date.now() > 0 ? 1 : 2;'],
    ['chance', 'const { random } = Math;\nconst conc = random() < 1 ? 1 : 2;'],
    ['a package', `import { conc } from /* ours */ 'levels';`],
    ['JavaScript', `import { conc } from './_level.mjs';`],
    ['require', `const conc = require('node:os').EOL.length;`],
    ['a file that may appear', `const { conc } = await import('../' + 'absent.js').catch(() => ({ conc: 1 }));`],
    [
      'the environment in a setting',
      `const conc = 1;\nexport const b = base.name('b').env({ A: () => process.env.A }).conc(1);`,
    ],
  ])('is never skipped for a recipe that uses %s', async (_, source) => {
    const folder = sandbox({
      'recipes/r.ts': using(source),
      'recipes/_level.mjs': module(1),
      'recipes/_level.d.mts': 'export const conc: number;',
      'node_modules/levels/index.js': 'exports.conc = 1;',
      'node_modules/levels/index.d.ts': 'export const conc: number;',
    });
    await run(folder);
    expect(await run(folder)).toMatchObject({ ok: true, loaded: true });
  });

  it.each([
    ['the environment', `const conc = Number((process as NodeJS.Process).env.LEVEL);`],
    ['a module outside the folder', `import { conc } from '../level.js';`],
    ['a file', `import { readdirSync } from 'node:fs';\nconst conc = readdirSync('FOLDER/marks').length;`],
  ])('leaves nothing stale for a recipe that reads %s', async (_, source) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const folder = sandbox();
    writeFiles(folder, {
      'recipes/r.ts': recipe(`${source.replace('FOLDER', folder)}\nexport default base.name('a').conc(conc);`),
    });
    for (const level of [1, 2]) {
      vi.stubEnv('LEVEL', String(level));
      writeFiles(folder, { 'level.ts': `export const conc = ${level};`, [`marks/${level}`]: '' });
      await run(folder);
      expect(contentsOf(folder)['generated/h200/a.sbatch']).toContain(`CONC_LIST=${level}`);
    }
  });
});
