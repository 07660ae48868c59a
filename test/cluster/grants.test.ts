import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clusters } from '../../dsl/catalogue/clusters.js';
import { type Benchmark, cluster, defineCluster, defineModel, tp } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { sbatchScript } from '../../generators/sbatch/script.js';
import { labModel, oneNode } from '../support/lab.js';
import { repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { faultLab } from './support/faults.js';
import { furnish } from './support/furnish.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 2, memory: true });
const { run } = faultLab(slurm);
const wholeNode = (gpus: number) => ({ gpusAsked: gpus, seesThem: true, cpus: 256, memoryMib: 4_000_000 });

const probe = `srun --overlap --nodes=1 --ntasks="$SLURM_NTASKS_PER_NODE" bash -c '
  ((SLURM_PROCID == 0)) || exit 0
  echo "gpus=$CUDA_VISIBLE_DEVICES"
  scontrol show step "$SLURM_JOB_ID.$SLURM_STEP_ID"
  scontrol --details show job "$SLURM_JOB_ID"'`;

/** What Slurm gives an engine's step in a job that has the script's own directives. */
async function grantTo(benchmark: Benchmark) {
  const [allocation] = resolve(benchmark);
  const folder = sandbox();
  await furnish(slurm, [allocation], folder);
  // The test cluster's GPUs have no type, and its nodes lack the 384 CPUs of an MI325X node.
  const header = sbatchScript(allocation)
    .match(/^#SBATCH .*/gm)!
    .map((line) => line.replace(/gres=gpu:\w+:/, 'gres=gpu:').replace('cpus-per-task=384', 'cpus-per-task=256'));
  slurm.write('/probe.sbatch', ['#!/bin/bash', ...header, probe].join('\n'));
  // Slurm 22.05 would queue a job that no node can satisfy.
  await slurm.run('sbatch', ['--test-only', '/probe.sbatch']);
  await (await slurm.sbatch(['--output=out', '/probe.sbatch'], folder, { cwd: folder })).wait();
  const output = readFileSync(join(folder, 'out'), 'utf8');
  const number = (pattern: RegExp) => Number(pattern.exec(output)?.[1]);
  const gpusAsked = number(/TresPerNode=\S*gpu:(\d+)/);
  return {
    gpusAsked,
    seesThem: /^gpus=(.*)/m.exec(output)![1].split(',').length >= gpusAsked,
    cpus: number(/TRES=cpu=(\d+)/),
    memoryMib: number(/CPU_IDs=\S+ Mem=(\d+)/),
  };
}

const engines = ['sglang', 'trtllm'] as const;

// Each has one node, since Slurm 22.05 does not know the --segment that some profiles give a larger job.
const fillingNode = (profile, engine) =>
  cluster(profile)
    .model(defineModel(labModel))
    .engine(engine)
    .image('lab/engine:1')
    .agg(tp(profile.facts.gpu.perNode))
    .fixedSeq(8, 8)
    .conc(1);

const withGpus = Object.entries(clusters).filter(([, { facts }]) => facts.gpu);

test.for(withGpus)('an engine on %s has a whole node', async ([name, profile]) => {
  const { perNode } = profile.facts.gpu!;
  for (const engine of /^(gb300|b300|h200)$/.test(name) ? engines : ['sglang']) {
    expect(await grantTo(fillingNode(profile, engine))).toEqual(wholeNode(perNode));
  }
});

test.for(engines)('%s has a whole node on a drafted profile', async (engine) => {
  const script = `import { draftProfile } from '${repository}/cli/setup/draft-profile.ts';
    console.log(JSON.stringify(draftProfile('/project')))`;
  const jiti = join(repository, 'node_modules/.bin/jiti');
  const draft = await slurm.run(jiti, [join(sandbox({ 'draft.ts': script }), 'draft.ts')]);
  expect(await grantTo(fillingNode(defineCluster(JSON.parse(draft)), engine))).toEqual(wholeNode(8));
});

test.for(engines)("%s has a whole node on a profile that names all of a node's CPUs", async (engine) => {
  for (const exclusive of [true, false]) {
    const site = { slurm: { exclusive, directives: { 'cpus-per-task': '256', mem: '0' } } };
    expect(await grantTo(oneNode(site).engine(engine))).toEqual(wholeNode(8));
  }
});

test('the node check records the CPUs, and fails a job that is bound to fewer than its GPUs', async () => {
  const commands = { python3: `exec taskset --cpu-list 0 ${standInFolder}/bin/python3 "$@"` };
  const { job, failure } = await run(oneNode({ slurm: { exclusive: false } }), { commands });
  expect(job.read('job.log')).toMatch(/CPUs that a task may use: 1 on node\d/);
  expect(failure).toMatchObject({
    phase: 'nodes',
    fault: 'benchmark',
    cause: expect.stringContaining('the job has 1 CPU for 8 GPUs'),
  });
  expect((await run(oneNode({ slurm: { exclusive: false } }))).state).toBe('passed');
});
