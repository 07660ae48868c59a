import { chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { contentsOf, generateIn, recipe } from '../support/project.js';
import { hasTool } from '../support/requirements.js';
import { sandbox, writeFiles } from '../support/sandbox.js';

const two = recipe(`export default [base.name('a').conc(1), base.name('b').conc(2)];`);
const one = recipe(`export default base.name('a').conc(4);`);
const script = 'generated/h200/a.sbatch';

async function generated(source = two) {
  const folder = sandbox({ 'recipes/r.ts': source });
  expect(await generateIn(folder)).toMatchObject({ ok: true });
  return folder;
}

it('writes a script and a recipe for each allocation, the same wherever the project is', async () => {
  const [here, there] = [
    contentsOf(join(await generated(), 'generated')),
    contentsOf(join(await generated(), 'generated')),
  ];
  expect(here).toEqual(there);
  expect(Object.keys(here).filter((path) => !path.startsWith('runtime/'))).toEqual([
    ...['a.sbatch', 'a.yaml', 'b.sbatch', 'b.yaml', 'srtslurm.yaml'].map((file) => `h200/${file}`),
    'manifest.json',
    'plan.json',
  ]);
  expect(here).toHaveProperty(['runtime/srt_fixed_sequence.sh']);
});

it('leaves unchanged files alone, and removes only the orphans that it wrote', async () => {
  const folder = await generated();
  const untouched = () => statSync(join(folder, 'generated/h200/srtslurm.yaml'), { bigint: true }).ctimeNs;
  const before = untouched();
  writeFiles(folder, { 'recipes/r.ts': one, 'generated/h200/mine.sbatch': 'mine', 'generated/h200/b.yaml': 'edited' });
  const { said } = await generateIn(folder);
  expect(said).toContain('generated/h200/b.yaml is no longer generated, but was edited by hand, so it stays.');
  expect(Object.keys(contentsOf(join(folder, 'generated/h200')))).toEqual([
    'a.sbatch',
    'a.yaml',
    'b.yaml',
    'mine.sbatch',
    'srtslurm.yaml',
  ]);
  expect(untouched()).toBe(before);
  expect((await generateIn(folder)).said).toContain('0 files written, 0 removed');
});

it('restores a file that was edited by hand, and keeps the edit', async () => {
  const folder = await generated();
  const original = readFileSync(join(folder, script), 'utf8');
  writeFiles(folder, { [script]: 'my edit' });
  const [, backup] = /The edit is kept in (\S+);/.exec((await generateIn(folder)).said);
  expect(contentsOf(folder)).toMatchObject({ [script]: original, [backup]: 'my edit' });
});

it("refuses to overwrite someone else's file", async () => {
  const folder = sandbox({ 'recipes/r.ts': one, 'generated/plan.json': 'holiday plans' });
  expect(await generateIn(folder)).toEqual({ ok: false, said: expect.stringContaining('[foreign-file]') });
  expect(contentsOf(join(folder, 'generated'))).toEqual({ 'plan.json': 'holiday plans' });
});

it.each([
  ['<<<<<<< HEAD', 'bad-manifest'],
  ['{"version":1,"files":{"../recipes/r.ts":"0"}}', 'bad-manifest'],
  ['{"version":2}', 'newer-format'],
])('refuses the manifest %s, and changes nothing', async (manifest, code) => {
  const folder = sandbox({ 'recipes/r.ts': one, 'generated/manifest.json': manifest });
  const before = contentsOf(folder);
  expect(await generateIn(folder)).toEqual({
    ok: false,
    said: expect.stringContaining(`generated/manifest.json error [${code}]`),
  });
  expect(contentsOf(folder)).toEqual(before);
});

it('writes nothing when one benchmark has an error, unless told to keep going', async () => {
  const folder = await generated();
  const before = contentsOf(join(folder, 'generated'));
  writeFiles(folder, {
    'recipes/r.ts': recipe(`export default [base.name('c').conc(1), base.name('b').context(8).conc(2)];`),
  });
  expect(await generateIn(folder)).toEqual({ ok: false, said: expect.stringMatching(/recipes\/r.ts:3 error \[/) });
  expect(contentsOf(join(folder, 'generated'))).toEqual(before);
  expect(await generateIn(folder, { keepGoing: true })).toMatchObject({ ok: false });
  expect(Object.keys(contentsOf(join(folder, 'generated/h200')))).toEqual(['c.sbatch', 'c.yaml', 'srtslurm.yaml']);
});

it('says why a benchmark gets only one of its two files', async () => {
  const folder = sandbox({
    'recipes/r.ts': recipe(`export default base.name('a').srt({ profiling: { type: 'nsys' } }).conc(1);`),
  });
  expect(await generateIn(folder)).toEqual({ ok: true, said: expect.stringMatching(/No sbatch script: .*profiling/) });
  expect([script, 'generated/h200/a.yaml'].map((path) => existsSync(join(folder, path)))).toEqual([false, true]);
});

it('still writes without ShellCheck, loudly, while --check fails', async () => {
  const folder = sandbox({ 'recipes/r.ts': one });
  const said = expect.stringMatching(/NO SCRIPT WAS CHECKED.*apt-get install shellcheck/);
  expect(await generateIn(folder, {}, '/no/such/shellcheck')).toEqual({ ok: true, said });
  expect(await generateIn(folder, { check: true }, '/no/such/shellcheck')).toEqual({ ok: false, said });
  expect(existsSync(join(folder, script))).toBe(true);
});

describe.skipIf(!hasTool('shellcheck'))('--check', () => {
  it('passes on fresh output, and otherwise names every drifted file and writes none', async () => {
    const folder = await generated();
    expect(await generateIn(folder, { check: true })).toMatchObject({ ok: true });
    writeFiles(folder, { 'recipes/r.ts': one, [script]: 'edited' });
    rmSync(join(folder, 'generated/h200/srtslurm.yaml'));
    chmodSync(join(folder, 'generated/runtime/srt_eval.sh'), 0o644);
    const before = contentsOf(folder);
    const { ok, said } = await generateIn(folder, { check: true });
    expect([
      ok,
      said
        .split('\n')
        .filter((line) => line.startsWith('generated/'))
        .sort(),
    ]).toEqual([
      false,
      [
        'generated/h200/a.sbatch was edited by hand',
        'generated/h200/a.yaml is out of date',
        'generated/h200/b.sbatch is no longer generated',
        'generated/h200/b.yaml is no longer generated',
        'generated/h200/srtslurm.yaml is missing',
        'generated/manifest.json is out of date',
        'generated/plan.json is out of date',
        'generated/runtime/srt_eval.sh is out of date',
      ],
    ]);
    expect(contentsOf(folder)).toEqual(before);
  });
});
