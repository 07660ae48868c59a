import { appendFileSync, cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { diskCache } from '../../cli/generate/cache.js';
import { findShellCheck } from '../../cli/generate/shellcheck-binary.js';
import { shellcheck } from '../../cli/generate/shellcheck.js';
import { contentsOf, generateIn, recipe } from '../support/project.js';
import { hasTool, repository } from '../support/requirements.js';
import { sandbox, writeFiles } from '../support/sandbox.js';

let cache: string;
beforeEach(() => {
  vi.stubEnv('XDG_CACHE_HOME', (cache = sandbox()));
  return () => vi.unstubAllEnvs();
});

const files = {
  'recipes/_levels.ts': 'export const levels = [1];',
  'recipes/r.ts': recipe(`import { levels } from './_levels.js';\nexport default base.name('a').conc(levels);`),
};
const generate = (folder: string) => generateIn(folder, {}, '/no/such/shellcheck');

it('sees an edit to a file that a recipe imports', async () => {
  const folder = sandbox(files);
  await generate(folder);
  writeFiles(folder, { 'recipes/_levels.ts': 'export const levels = [7];' });
  await generate(folder);
  expect(contentsOf(folder)['generated/h200/a.sbatch']).toContain('CONC_LIST=7');
  writeFiles(folder, { 'recipes/_levels.ts': 'export const levels: unknown[] = [7];' });
  expect((await generate(folder)).said).toContain('recipes/r.ts:4 error [type]');
});

it.each([
  ['recipes/types.d.ts', (type: string) => `type Conc = ${type};`],
  [
    'recipes/a.ts',
    (type: string) => recipe(`declare global { type Conc = ${type}; }\nexport default base.name('b').conc(1);`),
  ],
])('gives the same verdict on what %s declares for all, whichever file is edited', async (file, declaring) => {
  const user = recipe(`const conc: Conc = 4;\nexport default base.name('a').conc(conc);`);
  const folder = sandbox({ [file]: declaring('number'), 'recipes/r.ts': user });
  expect((await generate(folder)).said).toContain('written');
  writeFiles(folder, { 'recipes/r.ts': `${user}\n` });
  expect((await generate(folder)).said).toContain('0 files written');
  writeFiles(folder, { [file]: declaring('string') });
  expect((await generate(folder)).said).toContain('recipes/r.ts:3 error [type]');
});

it('sees an edited template', async () => {
  const [copy, folder] = [sandbox(), sandbox(files)];
  for (const part of ['package.json', 'dist', 'dsl', 'templates'])
    cpSync(join(repository, part), join(copy, part), { recursive: true });
  symlinkSync(join(repository, 'node_modules'), join(copy, 'node_modules'));
  const run = () => execa(process.execPath, [join(copy, 'dist/js/main.js'), 'generate'], { cwd: folder });
  await run();
  for (const layout of globSync('templates/*.hbs', { cwd: copy, absolute: true })) appendFileSync(layout, '# edited\n');
  await run();
  expect(contentsOf(folder)['generated/h200/a.sbatch']).toContain('# edited');
  appendFileSync(join(copy, 'templates/runtime/probe.py'), '# edited\n');
  await run();
  expect(contentsOf(folder)['generated/runtime/probe.py']).toContain('# edited');
});

it('believes no damaged entry', async () => {
  const folder = sandbox(files);
  await generate(folder);
  const entries = Object.entries(contentsOf(cache));
  expect(entries.some(([, text]) => text.includes('[1]'))).toBe(true);
  for (const [path, text] of entries)
    writeFileSync(join(cache, path), text.includes('[1]') ? text.replace('[1]', '[2]') : text.slice(0, 70));
  expect(await generate(folder)).toEqual({ ok: true, said: expect.stringContaining('0 files written') });
});

it('works where nothing can be cached', async () => {
  vi.stubEnv('XDG_CACHE_HOME', '/dev/null');
  expect(await generate(sandbox(files))).toMatchObject({ ok: true });
});

describe.skipIf(!hasTool('shellcheck'))("ShellCheck's verdicts", () => {
  const main = {
    path: 'runtime/main.sh',
    text: '#!/bin/bash\n# shellcheck source=lib.sh\nsource "$1"\necho "${name}"\n',
  };
  const library = (text: string) => [main, { path: 'runtime/lib.sh', text }];
  const codes = async (tool, scripts) =>
    (await shellcheck(tool, scripts, diskCache)).map(({ file, code }) => `${file} ${code}`);

  it('follow an edit to a script, or to a template that it sources', async () => {
    const tool = findShellCheck();
    const job = (text: string) => ({ path: 'c/job.sbatch', text });
    expect(await codes(tool, [...library('export name=a\n'), job('echo "$1"\n')])).toEqual([]);
    const edited = [...library('export other=a\n'), job('echo $1\n')];
    for (let run = 0; run < 2; run++)
      expect(await codes(tool, edited)).toEqual(['runtime/main.sh 2154', 'c/job.sbatch 2086']);
  });

  it('come through the npm package where there is no native binary', async () => {
    // A copy of the native binary stands where the package would download its own.
    const folder = sandbox();
    cpSync(findShellCheck().path, join(folder, 'downloaded'));
    symlinkSync(process.execPath, join(folder, 'node'));
    vi.stubEnv('SHELLCHECKJS_BIN', join(folder, 'downloaded'));
    vi.stubEnv('BENCHSMITH_SHELLCHECK', undefined);
    vi.stubEnv('PATH', folder);
    const tool = findShellCheck();
    expect(tool.path).toContain('node_modules/shellcheck');
    expect(await codes(tool, [{ path: 'c/job.sbatch', text: 'echo $1\n' }])).toEqual(['c/job.sbatch 2086']);
  });

  it('are reused, until its version changes', async () => {
    const folder = sandbox({ calls: '' });
    const path = join(folder, 'counting-shellcheck');
    writeFileSync(path, `#!/bin/sh\nprintf x >>'${folder}/calls'\nexec '${findShellCheck().path}' "$@"\n`, {
      mode: 0o755,
    });
    const calls = [];
    for (const version of ['1', '1', '2']) {
      await codes({ path, version }, library('export name=a\n'));
      calls.push(readFileSync(join(folder, 'calls'), 'utf8').length);
    }
    expect(calls).toEqual([1, 1, 2]);
  });
});
