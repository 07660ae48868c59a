import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'node:util';
import { onTestFinished, vi } from 'vitest';
import { currentPlan } from '../../../cli/review/current-plan.js';
import { formatPlan } from '../../../dsl/stored-plan.js';
import { recipe } from '../../support/project.js';
import { sandbox, writeFiles } from '../../support/sandbox.js';

/** A project in a git repository, with its plan committed. */
export async function repositoryWith(files: Record<string, string>) {
  const folder = sandbox(files);
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args: string[]) => execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'pipe' });
  const folders = { recipes: join(folder, 'recipes'), out: join(folder, 'generated') };
  async function commit() {
    writeFiles(folder, { 'generated/plan.json': formatPlan(await currentPlan(folders)) });
    git('add', '--all');
    git('commit', '--message', 'Test');
  }
  git('init');
  await commit();
  return {
    folder,
    folders,
    git,
    commit,
    write: (more: Record<string, string>) => writeFiles(folder, more),
    read: (path: string) => readFileSync(join(folder, path), 'utf8'),
  };
}

/** What the console is given from now until the test ends. */
export function captureConsole() {
  const printed = { log: '', error: '' };
  for (const method of ['log', 'error'] as const) {
    const spy = vi
      .spyOn(console, method)
      .mockImplementation((...args) => void (printed[method] += `${format(...args)}\n`));
    onTestFinished(() => spy.mockRestore());
  }
  return printed;
}

/** One benchmark whose name follows its layout. */
export const sweepOn = (tag: string, layout: string, more = '') => ({
  'recipes/r.ts': recipe(`export default base.image('i:${tag}').agg(${layout}).conc([4, 8])${more};`),
});

/** Two config keys, `a` and `b`, with more calls on each. */
export const twoKeys = (a = '', b = '') => ({
  'recipes/r.ts': `import { cluster, tp8 } from 'benchsmith';
const base = cluster('mi355x').disagg({ prefill: tp8, decode: tp8 }).fixedSeq(8192, 1024).conc(64).eval('gsm8k');
export const a = base.name('a').labels({ configKey: 'a' })${a};
export const b = base.name('b').labels({ configKey: 'b' })${b};
`,
});
