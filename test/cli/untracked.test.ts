import { expect, test } from 'vitest';
import { check } from '../../cli/inspect/check.js';
import { hasTool } from '../support/requirements.js';
import { captureConsole, repositoryWith } from './review/repository.js';

const project = (sweep: boolean, paths: string) => ({
  'recipes/r.ts': `import { cluster, githubWorkflows, tp8 } from 'benchsmith';
export const workflows = githubWorkflows({ sweep: ${sweep} });
export default cluster('h200', { paths: ${paths} }).model('dsr1-fp8').engine('sglang')
  .image('lmsysorg/sglang:v0.5.16-cu130').setupScript('./site/setup.sh').agg(tp8).fixedSeq(64, 64).conc(1);`,
  'site/setup.sh': 'true\n',
});

test.runIf(hasTool('git'))("check names the paths that a sweep's checkout would remove", async () => {
  const { folders, write, git } = await repositoryWith(project(true, "{ configs: './site/set' }"));
  const printed = captureConsole();
  async function lost() {
    printed.log = '';
    await check({ ...folders, json: true });
    const found = JSON.parse(printed.log).filter(({ code }) => code === 'untracked-path');
    return found.map(({ message }) => /\.\/\S*\w/.exec(message)![0]);
  }
  git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},InferenceX`);
  expect(await lost()).toEqual(['./InferenceX', './site/set', './.cache/images']);
  write(project(true, "{ configs: './site/', inferencex: '/ix', images: '/images' }"));
  expect(await lost()).toEqual([]);
  write(project(false, '{}'));
  expect(await lost()).toEqual([]);
});
