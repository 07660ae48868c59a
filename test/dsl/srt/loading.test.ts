import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { repository } from '../../support/requirements.js';

/** The source files that are loaded with an entry, before any `import()`. */
async function loadedWith(entry: string) {
  const { metafile } = await build({
    absWorkingDir: repository,
    entryPoints: [entry],
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    metafile: true,
    write: false,
  });
  const loaded = new Set([entry]);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') loaded.add(path);
  }
  return loaded;
}

test.each([
  ['dsl/index.ts', false],
  ['cli/main.ts', false],
  ['cli/generate/generate.ts', false],
  ['results/aggregate-file.ts', false],
  ['results/collect.ts', true],
])('whether %s loads the YAML reader: %s', async (entry, expected) => {
  expect((await loadedWith(entry)).has('dsl/srt/yaml/read-yaml.ts')).toBe(expected);
});
