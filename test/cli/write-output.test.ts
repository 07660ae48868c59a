import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { writeOutput } from '../../cli/generate/write-output.js';
import { contentsOf } from '../support/project.js';
import { hasTool, repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';

const filesOf = (texts: Record<string, string>) => Object.entries(texts).map(([path, text]) => ({ path, text }));
const old = filesOf({ 'c/a': 'old', 'gone/b': 'old' });
const next = filesOf({ 'c/a': 'new', 'd/e': 'new', 'd/f': 'new' });

// These tests need processes of their own, which cannot import TypeScript.
const bundle = join(repository, 'dist/test/write-output.js');
buildSync({
  stdin: {
    contents: `export * from './cli/generate/write-output.ts'; export * from './cli/failure.ts';`,
    resolveDir: repository,
  },
  outfile: bundle,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});

/** A program that writes `files` to the folder in its argument, after running `before`. */
const writer = (files, before = '') => `
  import fs from 'node:fs';
  import { syncBuiltinESMExports } from 'node:module';
  import { writeOutput, describeFailure } from ${JSON.stringify(bundle)};
  const atRename = (nth, fault) => {
    const rename = fs.renameSync;
    fs.renameSync = (...paths) => (--nth === 0 ? fault() : rename(...paths));
    syncBuiltinESMExports();
  };
  ${before};
  await writeOutput(process.argv[1], ${files}).catch((error) => console.log(describeFailure(error)));`;
const run = (program: string, out: string) =>
  execa(process.execPath, ['--input-type=module', '-e', program, out], { reject: false });

async function written(files) {
  const out = sandbox();
  await writeOutput(out, files);
  return out;
}

it('undoes what it has done when a later step fails', async () => {
  const out = await written(old);
  const before = contentsOf(out);
  const { stdout } = await run(writer(JSON.stringify(next), `atRename(4, () => fs.mkdirSync('/dev/null/x'))`), out);
  expect(stdout).toContain('error [system]');
  expect(contentsOf(out)).toEqual(before);
});

it('recovers from a kill in mid-write, leaving nothing of it behind', async () => {
  const out = await written(old);
  const { signal } = await run(
    writer(JSON.stringify(next), `atRename(4, () => process.kill(process.pid, 'SIGKILL'))`),
    out,
  );
  expect([signal, contentsOf(out)['d/e']]).toEqual(['SIGKILL', 'new']);
  utimesSync(join(out, '.lock'), 0, 0);
  const last = filesOf({ 'c/a': 'last' });
  expect((await writeOutput(out, last)).notices).toEqual([]);
  expect(contentsOf(out)).toEqual(contentsOf(await written(last)));
});

it('lets two runs at once take turns', async () => {
  const out = sandbox();
  const many = (prefix: string) => `Array.from({ length: 300 }, (_, n) => ({ path: '${prefix}/' + n, text: 'x' }))`;
  const runs = await Promise.all(['a', 'b'].map((prefix) => run(writer(many(prefix)), out)));
  expect(runs.map(({ stdout, exitCode }) => [stdout, exitCode])).toEqual([
    ['', 0],
    ['', 0],
  ]);
  const { 'manifest.json': manifest, ...files } = contentsOf(out);
  expect(Object.keys(files)).toEqual(Object.keys(JSON.parse(manifest).files));
  expect(Object.keys(files)).toHaveLength(300);
});

it.skipIf(!hasTool('mount namespaces', 'unshare --map-root-user --mount mount -t tmpfs none /tmp')).each([
  ['full', 'true', 'Free some space'],
  ['read-only', 'mount -o remount,bind,ro "$0"', 'Choose a folder that can be written'],
])('leaves a %s disk as it was', async (_, change, remedy) => {
  const script = `mount -t tmpfs -o size=64k none "$0" && "$1" --input-type=module -e "$2" "$0" && ${change} &&
    "$1" --input-type=module -e "$3" "$0" && cd "$0" && ls -A && cat c/a`;
  const large = `[{ path: 'c/a', text: 'new' }, { path: 'c/large', text: 'x'.repeat(1e6) }]`;
  const { stdout } = await execa('unshare', [
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    script,
    sandbox(),
    process.execPath,
    writer(JSON.stringify(old)),
    writer(large),
  ]);
  expect(stdout.split('\n')).toEqual([expect.stringContaining(remedy), 'c', 'gone', 'manifest.json', 'old']);
});
