import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { formatManifest } from '../../../cli/generate/manifest.js';
import { currentPlan } from '../../../cli/review/current-plan.js';
import { diff } from '../../../cli/review/diff.js';
import { sha256 } from '../../../dsl/sha256.js';
import { render } from '../../../generators/index.js';
import { hasTool } from '../../support/requirements.js';
import { benchsmith, sandbox } from '../../support/sandbox.js';
import { captureConsole, repositoryWith, sweepOn, twoKeys } from './repository.js';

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
      images: [{ configKey: 'a', added: ['i:2'], removed: ['i:1'] }],
      configKeys: ['a'],
      gpuHours: 256,
      runtime: [],
      rewritten: [],
    });
  });

  it('names both images when the topology changes with them', async () => {
    const project = await repositoryWith(sweepOn('v1', 'tp8'));
    project.write(sweepOn('v2', 'tp8.workers(2)'));
    const printed = captureConsole();
    async function shown(format) {
      printed.log = '';
      await diff({ ...project.folders, base: 'HEAD', format });
      return printed.log;
    }
    expect(JSON.parse(await shown('json'))).toMatchObject({
      added: ['dsr1-fp8-h200-sglang-2xtp8-64x64'],
      removed: ['dsr1-fp8-h200-sglang-tp8-64x64'],
      changed: [],
      images: [{ configKey: 'dsr1-fp8-h200-sglang', added: ['i:v2'], removed: ['i:v1'] }],
    });
    expect(await shown('text')).toContain('Images:\n  dsr1-fp8-h200-sglang: i:v1 -> i:v2\n');
    expect(await shown('markdown')).toContain('### Images\n\n- `dsr1-fp8-h200-sglang: i:v1 -> i:v2`\n');
  });

  it('does not call an upgrade that changes the client or a script "no change"', async () => {
    const project = await repositoryWith(twoKeys());
    const { files } = render(await currentPlan(project.folders));
    const printed = captureConsole();
    async function diffAfter(older: Record<string, string>) {
      const hashes = files.map(({ path, text }) => [path, sha256(text)]);
      project.write({ 'generated/manifest.json': formatManifest(new Map([...hashes, ...Object.entries(older)])) });
      await project.commit();
      printed.log = '';
      await diff({ ...project.folders, base: 'HEAD', format: 'text' });
      return printed.log;
    }
    expect(await diffAfter({ '../.github/workflows/review.yml': 'any' })).toContain('no change');
    expect(await diffAfter({ 'runtime/srt_eval.sh': 'older', 'runtime/gone.sh': 'older' })).toMatch(
      /^2 runtime scripts changed.*\nThe client changed.*\n\nRuntime:\n.*srt_eval.sh\n.*gone.sh\n$/,
    );
    expect(await diffAfter({ 'mi355x/a.sbatch': 'older' })).toMatch(
      /writes 1 file differently.*\n\nRewritten:\n.*a.sbatch\n$/,
    );
  });

  it('sees an edit of a setup script, in the allocations that run it', async () => {
    const project = await repositoryWith({ ...twoKeys(".setupScript('./patch.sh')"), 'patch.sh': 'old' });
    project.write({ 'patch.sh': 'new' });
    const printed = captureConsole();
    await diff({ ...project.folders, base: 'HEAD', format: 'json' });
    expect(JSON.parse(printed.log)).toMatchObject({
      changes: [{ setting: 'setupSha256', old: sha256('old'), new: sha256('new'), allocations: ['a', 'a-gsm8k'] }],
      configKeys: ['a'],
    });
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
