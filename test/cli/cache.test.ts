import {
  appendFileSync,
  cpSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { diskCache } from '../../cli/generate/cache.js';
import { loadPlan } from '../../cli/generate/load-plan.js';
import { findShellCheck } from '../../cli/generate/shellcheck-binary.js';
import { shellcheck } from '../../cli/generate/shellcheck.js';
import * as resolver from '../../dsl/resolve/resolve.js';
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

describe('resolved benchmarks', () => {
  const plan = async (folder: string, cache: boolean) => {
    const { allocations, diagnostics, files } = await loadPlan({
      recipes: join(folder, 'recipes'),
      cache,
      types: false,
    });
    return { allocations, diagnostics, files };
  };

  it("are those that this repository's recipes give without the cache, and as frozen", async () => {
    await plan(repository, true);
    const resolving = vi.spyOn(resolver, 'resolve');
    const again = await plan(repository, true);
    const resolvedAgain = resolving.mock.calls.length;
    const fresh = await plan(repository, false);
    expect(resolvedAgain).toBeLessThan(resolving.mock.calls.length - resolvedAgain);
    resolving.mockRestore();
    expect(again.allocations).toStrictEqual(fresh.allocations);
    expect(JSON.stringify(again)).toBe(JSON.stringify(fresh));
    expect(again.files).toEqual(fresh.files);
    expect(again.allocations.every(({ deployment }) => Object.isFrozen(deployment.roles[0].flags))).toBe(true);
  });

  const own = (profile: string) =>
    `cluster('h200', ${profile}).model('dsr1-fp8').engine('sglang').image('a:v1').agg(tp8).fixedSeq(64, 64)`;

  it.each([
    ['a removal', `base.env({ A: 1 }).env({})`, `base.env({ A: 1 }).env({ A: undefined })`],
    ['a value that JSON takes for null', `base.srt({ a: null })`, `base.srt({ a: NaN })`],
    ['a hole in a list', `base.srt({ a: [] })`, `base.srt({ a: Array(1) })`],
    ['an object of a class', `base.srt({ a: {} })`, `base.srt({ a: new Map() })`],
    ['a role', `base.env('agg', { A: 1 })`, `base.env('decode', { A: 1 })`],
    ['an order', `base.env({ A: 1, B: 1 })`, `base.env({ B: 1, A: 1 })`],
    ["a function's result", `base.env({ A: () => 1 })`, `base.env({ A: () => 2 })`],
    ['the model', `base`, `base.model('dsr1-fp4')`],
    ['the cluster', own(`{ slurm: { account: 'a' } }`), own(`{ slurm: { account: 'b' } }`)],
    [
      "the cluster's directives",
      own(`{ slurm: { directives: { qos: 'a' } } }`),
      `$&.slurm({ directives: { qos: undefined } })`,
    ],
    ["a warning's line", `base.image('a:latest')`, `\n\nbase.image('a:latest')`],
  ])('follow a change of %s', async (_, before, after) => {
    const source = (chain: string) => ({ 'recipes/r.ts': recipe(`export default ${chain}.name('a').conc(1);`) });
    const folder = sandbox(source(before));
    const first = await plan(folder, true);
    writeFiles(folder, source(after.replace('$&', before)));
    const expected = await plan(folder, false);
    expect(JSON.stringify(expected)).not.toBe(JSON.stringify(first));
    for (let run = 0; run < 2; run++) expect(JSON.stringify(await plan(folder, true))).toBe(JSON.stringify(expected));
  });
});

it("gives the same files and diagnostics with the compilers' bytecode, and keeps none under --no-cache", async () => {
  const folder = sandbox(files);
  const run = async (...flags: string[]) => {
    const options = { cwd: folder, env: { BENCHSMITH_SHELLCHECK: '/no/such/shellcheck' }, reject: false };
    const { stderr } = await execa(
      process.execPath,
      [join(repository, 'cli/bin.js'), 'generate', '--keep-going', ...flags],
      options,
    );
    const written = contentsOf(join(folder, 'generated'));
    rmSync(join(folder, 'generated'), { recursive: true });
    return { stderr, written };
  };
  const bytecode = () =>
    globSync('**', { cwd: cache, absolute: true })
      .map((file) => statSync(file))
      .filter(({ size }) => size > 500_000)
      .map(({ mtimeMs }) => mtimeMs);
  await run();
  const kept = bytecode();
  expect(kept).not.toEqual([]);
  writeFiles(folder, {
    'recipes/_levels.ts': 'export const levels = [7];',
    'recipes/mistyped.ts': recipe(`export default base.name('b').conc('1');`),
  });
  const cached = await run();
  expect(cached.stderr).toContain('recipes/mistyped.ts:3 error [type]');
  // Bytecode that V8 refuses is written anew.
  expect(bytecode()).toEqual(kept);
  rmSync(cache, { recursive: true });
  expect(await run('--no-cache')).toEqual(cached);
  expect(existsSync(cache)).toBe(false);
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
