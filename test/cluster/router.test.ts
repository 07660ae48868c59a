import { expect, test } from 'vitest';
import { cluster, tp8 } from '../../dsl/index.js';
import { project } from './support/project.js';
import { writeTinyModel } from './support/tiny-model.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();

test('real AIPerf measures prefill and decode nodes through the real sglang-router', async () => {
  const benchmark = cluster('mi355x')
    .model({
      id: 'stand-in',
      prefix: 'tiny',
      precision: 'fp8',
      path: '/models/a',
      tokenizer: './.cache/tiny/tokenizer',
      thresholds: {},
    })
    .engine('sglang')
    .image('stand-in:1')
    .disagg({ prefill: tp8, decode: tp8 })
    .fixedSeq(100, 10, { client: 'aiperf' })
    .conc(2);
  const site = await project(slurm, [benchmark]);
  await writeTinyModel(site.folder);
  const job = await (await site.submit(undefined, { standIns: ['engine'], behaviour: [{ tpotMs: 2 }] })).wait();

  expect(job.state, job.output).toBe('COMPLETED');
  const result = job.json('logs/sa-bench_isl_100_osl_10/results_concurrency_2_gpus_16_ctx_8_gen_8.json');
  expect(result).toMatchObject({ num_prompts: 20, completed: 20 });
  expect(result.output_lens.filter((length: number) => length < 8 || length > 10)).toEqual([]);

  // Only the two workers are stand-ins, and the router sent every request to both.
  expect(job.records.map(({ program, node }) => `${node} ${program}`).sort()).toEqual([
    'node1 sglang.launch_server',
    'node2 sglang.launch_server',
  ]);
  for (const node of ['node1', 'node2']) {
    expect(job.events.filter((each) => each.event === 'generation' && each.node === node).length).toBeGreaterThan(24);
  }
  expect(await slurm.leftovers()).toEqual([]);
});
