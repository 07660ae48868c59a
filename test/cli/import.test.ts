import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { legacy, schema2, yaml } from '../importer/support.js';
import { benchsmith, sandbox } from '../support/sandbox.js';

it('imports the good files beside a bad one, and a faulty recipe then fails check', async () => {
  const faulty = legacy({
    dynamo: { install: false },
    backend: { sglang_config: { decode: { 'context-length': 4096 } } },
  });
  const folder = sandbox({
    'in/faulty.yml': `\uFEFF# café\t\n${yaml(faulty)}`.replaceAll('\n', '\r\n'),
    'in/broken.yaml': 'name: a\nmodel: b: c\n',
    'in/srtslurm.yaml': 'default_account: perf\n',
    'bundle.yaml': yaml({
      base: schema2({ identity: { model: { revision: 'abc' } } }),
      override_a: {},
      override_b: {},
    }),
  });
  const imported = await benchsmith(folder, ['import', 'in', 'bundle.yaml:override_b', 'absent.yaml', '--out', 'new']);
  expect(imported.exitCode).toBe(1);
  expect(imported.stderr.split('\n')).toEqual([
    expect.stringContaining('in/srtslurm.yaml note [not-a-recipe]'),
    expect.stringContaining('absent.yaml error [unreadable-file]'),
    expect.stringContaining('in/broken.yaml:2 error [invalid-yaml]'),
  ]);
  expect(imported.stdout).toMatch(
    /Imported 2 files .* as 2 benchmarks .*\nVerified 2 of 2 .*\nRaw fields: 1 \(identity/,
  );

  const checked = await benchsmith(folder, ['check', '--recipes', 'new', '--json']);
  expect(checked.exitCode).toBe(1);
  const errors = JSON.parse(checked.stdout).filter(({ severity }) => severity === 'error');
  expect(errors).toMatchObject([
    { allocations: ['pd-h200-1p2d-tp8-dep8-8k1k'], message: expect.stringContaining('4096') },
  ]);
});

it('overwrites nothing unless it is told to', async () => {
  const module = 'dsr1-fp8-h200-sglang.ts';
  const folder = sandbox({ 'a.yaml': yaml(legacy()), 'b.yaml': yaml(schema2()), [`new/${module}`]: 'mine' });
  const command = ['import', 'a.yaml', 'b.yaml', '--out', 'new'];

  expect(await benchsmith(folder, command)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--force') });
  expect(readdirSync(join(folder, 'new'))).toEqual([module]);
  expect(readFileSync(join(folder, 'new', module), 'utf8')).toBe('mine');

  expect(await benchsmith(folder, [...command, '--force'])).toMatchObject({ exitCode: 0, stderr: '' });
  expect(readdirSync(join(folder, 'new'))).toHaveLength(3);
  expect(readFileSync(join(folder, 'new', module), 'utf8')).toContain('.disagg(');

  const site = join(folder, 'new/_site.ts');
  const mine = readFileSync(site, 'utf8').replace(/^ *configs: .*\n/m, '');
  writeFileSync(site, mine);
  const again = await benchsmith(folder, [...command, '--force']);
  expect(again).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('Add these to h200: { paths: { configs'),
  });
  expect(readFileSync(site, 'utf8')).toBe(mine);
});
