import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { formatManifest } from '../../../cli/generate/manifest.js';
import { diff } from '../../../cli/review/diff.js';
import { sha256 } from '../../../dsl/sha256.js';
import { runtimeFiles } from '../../../generators/runtime.js';
import { hasTool } from '../../support/requirements.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';
import { captureConsole, repositoryWith, twoKeys } from './repository.js';

describe.runIf(hasTool('git'))('diff', () => {
  it('reads the old plan, and never runs the old recipes', async () => {
    const project = await repositoryWith(twoKeys(".image('i:1')"));
    project.write({ 'recipes/r.ts': 'throw new Error();' });
    project.git('commit', '--all', '--message', 'Break');
    project.write(twoKeys(".image('i:2')"));
    const { stdout, exitCode } = await benchsmith(project.folder, ['diff', '--format', 'json']);
    expect(exitCode).toBe(0);
    const change = { old: 'i:1', new: 'i:2', allocations: ['a', 'a-gsm8k'] };
    expect(JSON.parse(stdout)).toEqual({
      version: 1,
      added: [],
      removed: [],
      changed: ['a', 'a-gsm8k'],
      renamed: [],
      changes: [
        { setting: 'prefill.image', ...change },
        { setting: 'decode.image', ...change },
      ],
      configKeys: ['a'],
      gpuHours: 256,
      runtime: [],
    });
  });

  it('does not call a changed client "no change"', async () => {
    const hashes = new Map(runtimeFiles().map(({ path, text }) => [path, sha256(text)]));
    const project = await repositoryWith({ ...twoKeys(), 'generated/manifest.json': formatManifest(hashes) });
    const printed = captureConsole();
    await diff({ ...project.folders, base: 'HEAD', format: 'text' });
    expect(printed.log).toContain('no change');

    project.write({
      'generated/manifest.json': formatManifest(
        hashes.set('runtime/srt_eval.sh', 'older').set('runtime/gone.sh', 'older'),
      ),
    });
    await project.commit();
    printed.log = '';
    await diff({ ...project.folders, base: 'HEAD', format: 'text' });
    expect(printed.log).toMatch(
      /^2 runtime scripts changed.*\nThe client changed.*\n\nRuntime:\n.*srt_eval.sh\n.*gone.sh\n$/,
    );
  });

  it('counts everything as added when the commit has no plan', async () => {
    const { folders, folder } = await repositoryWith(twoKeys());
    const printed = captureConsole();
    await diff({ ...folders, out: join(folder, 'not/yet'), base: 'HEAD', format: 'text' });
    expect(printed.log).toContain('4 added');
    expect(printed.error).toContain('HEAD has no');
  });

  it('explains what it cannot compare', async () => {
    const project = await repositoryWith(twoKeys());
    const run = (more: object) => diff({ ...project.folders, base: 'HEAD', format: 'text', ...more });
    captureConsole();
    await expect(run({ base: 'nope' })).rejects.toThrow('"nope" is not a commit');
    await expect(run({ base: '--all' })).rejects.toThrow('is not a commit');
    await expect(run({ out: sandbox() })).rejects.toThrow('Run this in a git checkout');
    project.write({ 'recipes/broken.ts': 'throw new Error();' });
    await expect(run({})).rejects.toMatchObject({ code: 'unsound-recipes' });
    project.write({ 'generated/plan.json': '{"version":99}' });
    project.git('commit', '--all', '--message', 'Upgrade');
    await expect(run({})).rejects.toMatchObject({ code: 'newer-format' });
  });
});
