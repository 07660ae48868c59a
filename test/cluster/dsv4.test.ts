/** The expected values are those of the configuration that InferenceX validated, written here apart from the preset. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/requirements.js';
import type { Job } from './support/job.js';
import { committedProject } from './support/project.js';
import type { StandInRecord } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();
const model = 'deepseek-ai/DeepSeek-V4-Pro';

const cases = [false, true].flatMap((mtp) => {
  const name = (layout: string, suffix: string) =>
    `dsv4-fp4-mi355x-sglang-1p1d-${layout}-${layout}-8k1k${mtp ? '-mtp' : ''}${suffix}`;
  const tp = { mtp, dep: false, cap: 128, threshold: 4096, steps: 2 };
  const dep = (cap: number) => ({ mtp, dep: true, cap, threshold: cap / 4, steps: 1 });
  return [
    { ...tp, name: name('tp8', ''), concs: [1, 2, 4, 8, 16, 32, 64, 128] },
    { ...tp, name: name('tp8', '-gsm8k'), concs: [] },
    { ...dep(256), name: name('dep8', '-c256'), concs: [256] },
    { ...dep(512), name: name('dep8', '-c512'), concs: [512] },
    { ...dep(512), name: name('dep8', '-gsm8k'), concs: [] },
  ];
});
type Case = (typeof cases)[number];

/** Each flag with the words after it. */
function flagsOf({ argv }: StandInRecord): Record<string, string> {
  const groups = ` ${argv.join(' ')}`.split(' --').slice(1);
  return Object.fromEntries(groups.map((group) => [group.split(' ')[0], group.split(' ').slice(1).join(' ')]));
}

function expectWorker(worker: StandInRecord, { mtp, dep, cap, threshold, steps, concs }: Case) {
  const flags = flagsOf(worker);
  const isDecode = flags['disaggregation-mode'] === 'decode';
  expect(flags).toMatchObject({
    'model-path': model,
    'tp-size': '8',
    'max-running-requests': `${cap}`,
    'context-length': concs.length > 0 ? '9217' : '9472',
    'mem-fraction-static': isDecode ? '0.85' : '0.8',
    'disaggregation-transfer-backend': 'mori',
    'disaggregation-ib-device': 'rdma0,rdma1,rdma2,rdma3,rdma4,rdma5,rdma6,rdma7',
    'skip-server-warmup': '',
  });
  expect(flags['cuda-graph-bs']).toBe(
    isDecode ? Array.from({ length: 128 }, (_, size) => size + 1).join(' ') : undefined,
  );
  expect(flags['enable-dp-attention']).toBe(dep ? '' : undefined);
  expect(flags['ep-dispatch-algorithm']).toBe(dep && concs.length > 0 ? 'fake' : undefined);
  expect(flags['speculative-num-steps']).toBe(mtp ? `${steps}` : undefined);
  expect(flags['speculative-num-draft-tokens']).toBe(mtp ? `${steps + 1}` : undefined);
  expect(worker.env).toMatchObject({
    STAND_IN_IMAGE: `lmsysorg/sglang-rocm:${mtp ? 'v0.5.15-rocm720-mi35x-20260713' : 'v0.5.14-rocm720-mi35x-20260701'}`,
    ROCR_VISIBLE_DEVICES: '0,1,2,3,4,5,6,7',
    SGLANG_MORI_NUM_MAX_DISPATCH_TOKENS_PER_RANK: isDecode ? '128' : '16384',
    ...(isDecode && { SGLANG_MORI_DISPATCH_INTER_KERNEL_SWITCH_THRESHOLD: `${threshold}` }),
  });
}

function expectClients(job: Job, { mtp, cap, concs }: Case) {
  const head = job.status.nodes[0];
  const url = `http://10.77.0.${head.replace('node', '')}:8000`;
  const clients = job.records.filter(({ kind }) => kind === 'client');
  expect(clients.map(flagsOf)).toMatchObject(
    concs.map((conc) => ({
      'base-url': url,
      model,
      'max-concurrency': `${conc}`,
      'num-prompts': `${Math.max(10 * conc, 16)}`,
      'num-warmups': `${2 * conc}`,
      'random-input-len': '8192',
      'random-output-len': '1024',
      'random-range-ratio': '0.8',
      'result-dir': '/logs/sa-bench_isl_8192_osl_1024',
      'result-filename': `results_concurrency_${conc}_gpus_16_ctx_8_gen_8.json`,
    })),
  );
  for (const client of clients) {
    expect(client).toMatchObject({
      node: head,
      env: { CONC_LIST: concs.join(' '), SPEC_DECODING: mtp ? 'mtp' : 'none' },
    });
    expect(['--dsv4', '--use-chat-template'].map((flag) => client.argv.includes(flag))).toEqual([mtp, mtp]);
  }

  const harnesses = job.records.filter(({ kind }) => kind === 'harness');
  expect(harnesses).toMatchObject(concs.length > 0 ? [] : [{ node: head, env: { EVAL_THRESHOLD: '0.91' } }]);
  for (const harness of harnesses) {
    expect(flagsOf(harness).model_args).toContain(
      `model=${model},base_url=${url}/v1/chat/completions,num_concurrent=${cap},`,
    );
  }
}

test('all ten committed DeepSeek-V4 scripts run unchanged, through the real router', async () => {
  const site = await committedProject(slurm, 'recipes/dsv4-mi355x.ts');
  expect(site.allocations.map(({ name }) => name).sort()).toEqual(cases.map(({ name }) => name).sort());
  const jobs = await site.runAll({ standIns: ['engine', 'client', 'harness'] });

  for (const expected of cases) {
    const job = jobs.find(({ folder }) => folder.endsWith(expected.name))!;
    expect(job.state, job.output).toBe('COMPLETED');
    expect(job.read('files/*.sbatch')).toBe(
      readFileSync(join(repository, `generated/mi355x/${expected.name}.sbatch`), 'utf8'),
    );
    const workers = job.records.filter(({ kind }) => kind === 'engine');
    const nodeOf = Object.fromEntries(workers.map((worker) => [flagsOf(worker)['disaggregation-mode'], worker.node]));
    expect([nodeOf.prefill, nodeOf.decode, workers.length]).toEqual([...job.status.nodes, 2]);
    for (const worker of workers) expectWorker(worker, expected);
    expectClients(job, expected);
  }
  expect(await slurm.leftovers()).toEqual([]);
});
