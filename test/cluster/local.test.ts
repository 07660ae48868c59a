/** No stand-ins: real llama-server, AIPerf and lm-eval. */
import { expect, test } from 'vitest';
import { resolve } from '../../dsl/resolve/resolve.js';
import local from '../../recipes/local.js';
import { committedProject, project } from './support/project.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();

test('the committed local scripts leave real results', async () => {
  const [throughput, evaluation] = await (await committedProject(slurm, 'recipes/local.ts')).runAll();

  expect(throughput.state, throughput.output).toBe('COMPLETED');
  for (const conc of [1, 2, 4]) {
    const result = throughput.json(`logs/sa-bench_isl_128_osl_128/results_concurrency_${conc}_gpus_*.json`);
    expect(result).toMatchObject({ model_id: 'tiny-random', max_concurrency: conc, completed: 10 * conc });
    expect(Math.min(...result.output_lens)).toBeGreaterThanOrEqual(102);
    expect(Math.max(...result.output_lens)).toBeLessThanOrEqual(128);
    expect(result.output_throughput).toBeCloseTo(result.total_output_tokens / result.duration);
    expect(result.median_tpot_ms).toBeGreaterThan(0);
  }

  expect(evaluation.state, evaluation.output).toBe('COMPLETED');
  expect(evaluation.json('logs/eval_results/results*.json')).toMatchObject({
    lm_eval_version: '0.4.13',
    'n-samples': { gsm8k: { effective: 8 } },
    results: { gsm8k: { 'exact_match,strict-match': 0 } },
  });
  expect(evaluation.json('logs/eval_results/meta_env.json')).toMatchObject({ conc: 4, model: 'tiny-random' });
  expect(evaluation.read('logs/eval_results/sample*.jsonl')).toContain('Made-up question');
  expect(await slurm.leftovers()).toEqual([]);
});

test('a real threshold fails the job, and its score is kept', async () => {
  const [, gated] = resolve(local.eval('gsm8k', { context: 2048, limit: 2 }));
  const [job] = await (await project(slurm, [gated])).runAll();

  expect(job.state, job.output).toBe('FAILED');
  expect(job.status).toMatchObject({
    state: 'failed',
    failure: { fault: 'benchmark' },
    points: [{ suite: 'gsm8k', status: 'failed', cause: expect.stringMatching(/0\.9/) }],
  });
  expect(job.json('logs/eval_results/results*.json')['n-samples'].gsm8k.effective).toBe(2);
});
