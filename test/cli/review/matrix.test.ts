import { describe, expect, it } from 'vitest';
import { matrix } from '../../../cli/review/matrix.js';
import { hasTool } from '../../support/requirements.js';
import { captureConsole, repositoryWith, twoKeys } from './repository.js';

describe.runIf(hasTool('git'))('matrix', () => {
  it('chooses by pattern, label, eval and change', async () => {
    const { folders, write } = await repositoryWith(twoKeys('', '.fixedSeq(1024, 1024)'));
    write(twoKeys(".eval('gsm8k', { limit: 5 })", ".fixedSeq(1024, 1024).labels({ runner: 'other' })"));
    const names = async (patterns: string[], options = {}) =>
      (await matrix(patterns, { ...folders, format: 'jobs', ...options })).map(({ name }) => name).join(' ');
    expect(await names([])).toBe('a a-gsm8k b b-gsm8k');
    expect(await names(['a', 'b*'])).toBe('a b b-gsm8k');
    expect(await names([], { evalsOnly: true, scenario: ['8k1k'] })).toBe('a-gsm8k');
    expect(await names([], { runner: ['other'], modelPrefix: ['dsr1', 'dsv4'] })).toBe('b b-gsm8k');
    expect(await names([], { precision: ['fp8'] })).toBe('');
    expect(await names([], { changedSince: 'HEAD' })).toBe('a-gsm8k b b-gsm8k');
    await expect(names(['c'])).rejects.toMatchObject({ code: 'no-such-allocation' });

    expect(await matrix(['a'], { ...folders, format: 'rows' })).toMatchObject([{ 'run-eval': true, 'eval-conc': 64 }]);
    const inputs = await matrix([], { ...folders, format: 'inputs', changedSince: 'HEAD' });
    expect(inputs.map((each) => each['eval-only'])).toEqual([false, true, true]);
    expect(new Set(inputs.map((each) => each['queue-token'])).size).toBe(3);
  });

  it('leaves out, saying so, what its reader cannot run', async () => {
    const gpqa = ".eval('gpqa_diamond_cot_n_shot')";
    const { folders } = await repositoryWith(twoKeys(gpqa, ".srt({ profiling: { type: 'nsys' } })"));
    const printed = captureConsole();
    const jobs = await matrix([], { ...folders, format: 'jobs' });
    expect(jobs.map(({ name }) => name)).toEqual(['a', 'a-gsm8k', 'a-gpqa_diamond_cot_n_shot']);
    expect(printed.error).toContain('Left out b: it has no sbatch script.');
    expect(await matrix(['a*'], { ...folders, format: 'rows', evalsOnly: true })).toHaveLength(1);
    expect(printed.error).toContain('Left out gpqa_diamond_cot_n_shot');
  });

  it('says how many runners keep every job from waiting a day', async () => {
    const { folders } = await repositoryWith(twoKeys());
    const printed = captureConsole();
    await matrix(['a*', 'b'], { ...folders, format: 'jobs' });
    expect(printed.error).not.toContain('runners');
    await matrix([], { ...folders, format: 'jobs' });
    expect(printed.error).toMatch(/the 4 jobs for \S+ need 2 runners/);
  });

  it('makes no row of a search, a job of each round, and finds a later workload', async () => {
    const { folders } = await repositoryWith({
      'recipes/r.ts': `import { cluster, shareServers, tp8 } from 'benchsmith';
      const base = cluster('h200').model('dsr1-fp8').engine('vllm').image('vllm:1').agg(tp8);
      const chat = base.fixedSeq(1024, 1024);
      export default [
        chat.name('most').search({ conc: [1, 64], meet: { failedPercent: 1 } }),
        base.name('steady').agentic().conc(4).repeat(2),
        shareServers('both', [chat.conc(2), base.fixedSeq(8192, 1024).conc(2)]),
      ];`,
    });
    const printed = captureConsole();
    expect(await matrix(['most'], { ...folders, format: 'rows' })).toEqual([]);
    expect(printed.error).toContain('Left out the search of most');
    expect(await matrix([], { ...folders, format: 'jobs' })).toHaveLength(4);
    expect(await matrix([], { ...folders, format: 'jobs', scenario: ['8k1k'] })).toMatchObject([{ name: 'both' }]);
  });

  it('refuses jobs whose uploads would share a name', async () => {
    const { folders, write } = await repositoryWith(
      twoKeys('', ".labels({ configKey: 'a' }).slurm({ partition: 'other' })"),
    );
    await expect(matrix([], { ...folders, format: 'jobs' })).rejects.toMatchObject({ code: 'same-artifacts' });
    write(twoKeys());
    expect(await matrix([], { ...folders, format: 'jobs' })).toHaveLength(4);
  });
});
