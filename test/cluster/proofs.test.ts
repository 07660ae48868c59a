/** Faults that a real router hides. The workers are stand-ins, so that they can be made to fail. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Benchmark, defineModel, tp8 } from '../../dsl/index.js';
import { labModel, oneNode, twoNodes } from '../support/lab.js';
import { faultLab } from './support/faults.js';
import { onceOneHangs } from './support/pacing.js';
import type { Behaviour } from './support/stand-ins.js';
import { writeTinyModel } from './support/tiny-model.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 8 });
const { prepare, run } = faultLab(slurm);

const model = defineModel({ ...labModel, tokenizer: './.cache/tiny/tokenizer' });

/** The router and AIPerf are real. */
async function routed(benchmark: Benchmark, behaviour: Behaviour[]) {
  const project = await prepare(benchmark.model(model).fixedSeq(100, 10, { client: 'aiperf' }));
  await writeTinyModel(project.folder);
  return { project, ...(await run(project, { standIns: ['engine'], behaviour })) };
}

describe.concurrent('a worker behind a router', () => {
  test('that stops serving and stays healthy fails the only point, by name', async () => {
    const benchmark = oneNode()
      .agg(tp8.workers(2))
      .frontend('sglang-router', { flags: { policy: 'round_robin' } })
      .conc(4);
    const { project, job, points, failure } = await routed(benchmark, [
      { tpotMs: 2 },
      { on: 'agg_w1', failAfterRequests: 3 },
    ]);
    expect(failure).toMatchObject({ process: 'agg_w1', role: 'agg', log: 'logs/agg_w1.out' });
    expect(points).toMatchObject([{ status: 'failed', proof: { verdict: 'disproven' } }]);

    const collected = await project.benchsmith(['collect', job.folder]);
    expect(collected.exitCode).toBe(1);
    expect(collected.stderr).toContain('agg_w1 stopped serving: status 503');
  });

  test('that stops decoding fails the point too', async () => {
    const benchmark = twoNodes()
      .disagg({ prefill: tp8, decode: tp8.workers(2) })
      .conc(2);
    const { failure } = await routed(benchmark, [{ on: 'decode_w1', failAfterRequests: 3 }]);
    expect(failure).toMatchObject({ process: 'decode_w1', cause: expect.stringContaining('stopped serving') });
  });

  test('that is healthy and gets nothing passes, and its share is shown', async () => {
    const benchmark = oneNode()
      .agg(tp8.workers(2))
      .frontend('sglang-router', { flags: { 'cache-threshold': 0 } });
    const { project, job, state, points } = await routed(benchmark, []);
    expect(state, job.output).toBe('passed');
    expect(points[0]!.proof).toMatchObject({
      verdict: 'not proven',
      why: expect.stringMatching(/agg_w\d served none/),
    });

    const collected = await project.benchsmith(['collect', job.folder]);
    expect(collected.exitCode).toBe(0);
    expect(collected.stdout).toMatch(/agg (100\/0|0\/100)% +not proven +passed/);
    await project.benchsmith(['report', job.folder, '--out', 'report.html']);
    expect(readFileSync(join(project.folder, 'report.html'), 'utf8')).toMatch(/is not proven\. agg_w\d served none/);
  });
});

describe.concurrent('a job whose server hangs under load', () => {
  test.for(['hangAfterRequests', 'stuckAfterRequests'])('ends, and names it: %s', async (fault) => {
    const benchmark = oneNode().conc([1, 4]).slurm({ stallSeconds: 3 });
    const { outcomes, failure } = await run(benchmark, {
      behaviour: [{ on: 'engine', [fault]: 5 }],
      commands: onceOneHangs,
    });
    expect(outcomes).toEqual(['passed', 'failed']);
    expect(failure).toMatchObject({
      process: 'agg_w0',
      cause: expect.stringContaining('for 3 seconds (stallSeconds)'),
    });
  });

  test('names the router, if that is what hangs', async () => {
    const benchmark = twoNodes().conc(4).slurm({ stallSeconds: 5 });
    const { failure } = await run(benchmark, {
      behaviour: [{ on: 'router', stuckAfterRequests: 3 }],
      commands: onceOneHangs,
    });
    expect(failure).toMatchObject({ process: 'frontend', role: 'frontend' });
  });
});
