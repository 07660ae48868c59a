import { expect, test } from 'vitest';
import { cluster, dep4, tp, tp4, tp8 } from '../../dsl/index.js';
import { mockers, writeModel } from './support/dynamo.js';
import type { Job } from './support/job.js';
import { project } from './support/project.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();

const model = { id: 'stand-in', prefix: 'tiny', precision: 'fp8', path: '/models/a', thresholds: {} };
const on = (site = {}) => cluster('h200', site).model(model).image('stand-in:1').slurm({ readySeconds: 120 });

const flagOf = (argv: readonly string[], flag: string) => argv[argv.indexOf(flag) + 1];
const generations = (job: Job) => job.events.filter(({ event }) => event === 'generation');

async function expectGreen(job: Job) {
  expect((await job.wait()).state, job.output).toBe('COMPLETED');
  expect(await slurm.leftovers()).toEqual([]);
}

/** The stand-in client, which then saves each worker's metrics. */
const scrapingClient = `
"$STAND_IN_PYTHON" -SB "${standInFolder}/client.py" benchmark_serving.py "$@" || exit
for role in PREFILL DECODE; do
  endpoint=SRT_\${role}_ENDPOINTS
  "$STAND_IN_PYTHON" -Sc 'import sys, urllib.request as web; web.urlretrieve(*sys.argv[1:])' \\
    "http://\${!endpoint}/metrics" "/logs/$role.metrics"
done`;

test('prefill and decode run through real nginx, Dynamo frontends, etcd and NATS', async () => {
  const benchmark = on()
    .model({ ...model, path: './model' })
    .engine('sglang')
    .disagg({ prefill: tp8, decode: tp8 })
    .frontend('dynamo', {
      nginx: { replicas: 1 },
      dynamo: { install: false, requestPlane: 'nats', dedicatedInfra: true },
    })
    .fixedSeq(100, 10)
    .conc([1, 2]);
  const site = await project(slurm, [benchmark]);
  await writeModel(site.folder);
  const job = await site.submit(undefined, {
    commands: { ...mockers, 'benchmark_serving.py': scrapingClient },
  });
  await expectGreen(job);

  expect(job.files('logs/sa-bench*/*.json')).toHaveLength(2);
  expect(job.records.filter(({ kind }) => kind !== 'client')).toEqual([]);
  expect(job.read('logs/etcd.out')).toContain('on node1');
  expect(job.read('logs/nginx.out')).toContain('on node2');
  expect(job.read('logs/frontend.out')).toContain('on node3');
  // Dynamo would also answer from decode alone, so ask each worker what it has served.
  for (const role of ['PREFILL', 'DECODE']) {
    const served = /^dynamo_component_requests_total\{.*endpoint="generate".*\} (\d+)/m.exec(
      job.read(`logs/${role}.metrics`),
    );
    expect(Number(served![1])).toBeGreaterThanOrEqual(3);
  }
});

test('the real vllm-router spreads requests over prefill and decode replicas', async () => {
  const benchmark = on()
    .engine('vllm')
    .disagg({ prefill: dep4, decode: dep4.workers(3) })
    .frontend('vllm-router', { flags: { policy: 'round_robin' } })
    .setupScript('./setup.sh')
    .fixedSeq(100, 10)
    .conc([1, 2]);
  const site = await project(slurm, [benchmark], { 'setup.sh': 'echo "Set up on $(hostname)."' });
  const job = await site.submit(undefined, { standIns: ['engine', 'client'] });
  await expectGreen(job);

  expect(job.read('files/*.sbatch')).toContain('\nrepeat 3 start EACH decode_w{0..2} ');
  const workers = job.records.filter(({ kind }) => kind !== 'client');
  expect(workers.map(({ program, node, argv }) => `${program} ${node} ${flagOf(argv, '--device-ids')}`).sort()).toEqual(
    ['vllm node1 0,1,2,3', 'vllm node2 0,1,2,3', 'vllm node2 4,5,6,7', 'vllm node3 0,1,2,3'],
  );
  expect(new Set(generations(job).map(({ node }) => node))).toEqual(new Set(['node1', 'node2', 'node3']));
  expect(job.read('logs/*decode_w1*')).toContain('Set up on node2.');
});

test('a TensorRT-LLM worker is one PMIx step over two nodes, with one task for each of its GPUs', async () => {
  const benchmark = on()
    .engine('trtllm')
    .disagg({ prefill: tp4, decode: tp(12) })
    .fixedSeq(100, 10)
    .conc(1);
  const job = await (await project(slurm, [benchmark])).submit(undefined, { standIns: ['engine', 'client'] });
  await expectGreen(job);

  const ranks = job.records.filter(({ kind, argv }) => kind === 'rank' && flagOf(argv, '--config')!.includes('decode'));
  const seen = ranks
    .sort((a, b) => Number(a.env.PMIX_RANK) - Number(b.env.PMIX_RANK))
    .map(({ node, env }) => `${env.PMIX_RANK} ${node} ${env.CUDA_VISIBLE_DEVICES} ${env.MASTER_ADDR}`);
  expect(seen).toEqual(
    Array.from(
      { length: 12 },
      (_, rank) => `${rank} ${rank < 8 ? 'node2 0,1,2,3,4,5,6,7' : 'node3 0,1,2,3'} 10.77.0.2`,
    ),
  );
  expect(job.read('logs/trtllm_config_decode.yaml')).toContain('tensor_parallel_size: 12');
  expect(job.json('logs/ser.yaml').generation_servers.urls).toEqual(['10.77.0.2:6100']);
});

test('roles on different hardware run as one heterogeneous job', async () => {
  await slurm.run('scontrol', ['create', 'PartitionName=small', 'Nodes=node[3-4]']);
  const small = { gpu: { type: 'gb200', vendor: 'nvidia', perNode: 4 }, partition: 'small' };
  const benchmark = on({ hardware: { small } })
    .engine('sglang')
    .disagg({ prefill: tp8, decode: tp8 })
    .role('decode', { hardware: 'small', image: 'other:1' })
    .fixedSeq(100, 10)
    .conc(1);
  const job = await (await project(slurm, [benchmark])).submit(undefined, { standIns: ['engine', 'router', 'client'] });
  await expectGreen(job);

  const workers = job.records.filter(({ kind }) => kind === 'engine');
  const seen = workers.map(
    ({ node, argv, env }) => `${node} ${flagOf(argv, '--disaggregation-mode')} ${env.STAND_IN_IMAGE}`,
  );
  expect(seen.sort()).toEqual([
    expect.stringMatching(/^node1 prefill .*stand-in:1/),
    expect.stringMatching(/^node3 decode .*other:1/),
    expect.stringMatching(/^node4 decode .*other:1/),
  ]);
  expect(flagOf(workers.find(({ node }) => node === 'node4')!.argv, '--dist-init-addr')).toBe('10.77.0.3:8300');
  expect(flagOf(job.records.find(({ kind }) => kind === 'router')!.argv, '--decode')).toBe('http://10.77.0.3:6100');
  expect(await slurm.run('scontrol', ['show', 'job', job.id])).toMatch(/HetJobOffset=1[^]*Partition=small/);
});
