import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { init } from '../../cli/setup/init.js';
import { sandbox } from '../support/sandbox.js';
import { hasTool } from '../support/requirements.js';
import { labProject } from './jobs/lab.js';

const benchmark = `on().name('a').setupScript('./setup.sh').conc(1)`;

test('a setup script with a carriage return is refused, with its line', async () => {
  await expect(labProject(benchmark, { 'setup.sh': 'set -e\ncd /tmp\r\n' })).rejects.toThrow(
    /Line 2 of \.\/setup\.sh .*carriage return.*setup\.sh text eol=lf/,
  );
  expect((await labProject(benchmark, { 'setup.sh': "printf '\\r'\n" })).allocations).toHaveLength(1);
});

test.runIf(hasTool('git'))('init has git check shell scripts out with LF', async () => {
  const cwd = sandbox();
  const quiet = vi.spyOn(console, 'error').mockImplementation(() => undefined);
  await init(cwd, {});
  quiet.mockRestore();
  execFileSync('git', ['init', '--quiet'], { cwd });
  expect(execFileSync('git', ['check-attr', 'eol', 'site/setup.sh'], { cwd, encoding: 'utf8' })).toContain('eol: lf');
});
