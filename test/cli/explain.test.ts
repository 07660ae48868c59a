import { expect, it } from 'vitest';
import { recipe } from '../support/project.js';
import { benchsmith, sandbox } from '../support/sandbox.js';

const explaining =
  (folder: string) =>
  (...args: string[]) =>
    benchsmith(folder, ['explain', ...args]);

it('explains a code in a folder with no recipes, and suggests the nearest', async () => {
  const explain = explaining(sandbox());
  const [text, json, unknown] = await Promise.all([
    explain('gpu-fit'),
    explain('[stale]', '--json'),
    explain('gpu-fitt'),
  ]);
  expect(text).toMatchObject({ exitCode: 0, stderr: '' });
  expect(text.stdout).toMatch(/^error \[gpu-fit\]\n\nCause\n.+\n\nExample\n.+\.spread\(\)\n\nRemedy\n {2}Leave/s);
  expect(JSON.parse(json.stdout)).toMatchObject({ code: 'stale', severity: 'error', remedy: expect.any(String) });
  expect(unknown).toMatchObject({ exitCode: 1, stdout: '', stderr: expect.stringContaining('Did you mean gpu-fit?') });
});

it('prefers an allocation that is named like a code, and is not put off by faulty recipes', async () => {
  const folder = sandbox({
    'recipes/a.ts': recipe(`export default base.name('frontend').context(8).conc(1);`),
    'recipes/own.ts': `import { defineCheck } from 'benchsmith';
export default defineCheck({ code: 'team.account', allocation: () => undefined });`,
  });
  const explain = explaining(folder);
  const checked = await benchsmith(folder, ['check']);
  expect(checked.stderr).toMatch(/^[^\n]+`benchsmith explain context-too-short`[^\n]+$/);
  const [allocation, forced, code, own, unknown] = await Promise.all([
    explain('frontend', '--json'),
    explain('frontend', '--code'),
    explain('context-too-short'),
    explain('team.account'),
    explain('context-to-short'),
  ]);
  expect(JSON.parse(allocation.stdout).name).toBe('frontend');
  expect(allocation.stderr).toContain('explain --code frontend');
  expect(forced.stdout).toMatch(/^error \[frontend\]/);
  expect(code).toMatchObject({ exitCode: 0, stderr: '', stdout: expect.stringContaining('Remedy') });
  expect(own.stdout).toMatch(/^warning \[team\.account\] .* recipes\/own\.ts:2\.$/);
  expect(unknown.stderr).toContain('Did you mean context-too-short?');
});
