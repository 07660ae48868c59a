import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { generateIfNeeded } from '../../cli/generate/last-run.js';
import * as loading from '../../cli/generate/load-plan.js';
import { contentsOf, recipe } from '../support/project.js';
import { hasTool } from '../support/requirements.js';
import { sandbox, writeFiles } from '../support/sandbox.js';

async function run(folder: string, options = {}) {
  const [print, load] = [vi.spyOn(console, 'error').mockImplementation(() => {}), vi.spyOn(loading, 'loadPlan')];
  const ok = await generateIfNeeded({ recipes: join(folder, 'recipes'), out: join(folder, 'generated'), ...options });
  const outcome = { ok, loaded: load.mock.calls.length > 0, said: print.mock.calls.join('\n') };
  vi.restoreAllMocks();
  return outcome;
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

  it.each([
    ['the environment', `const conc = Number((process as NodeJS.Process).env.LEVEL);`],
    ['a module outside the folder', `import { conc } from '../level.js';`],
    ['a file', `import { readdirSync } from 'node:fs';\nconst conc = readdirSync('FOLDER/marks').length;`],
  ])('is never skipped for a recipe that reads %s', async (_, source) => {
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
