/** What Slurm really gives an engine's step, in a generated job that was submitted under low limits. */
import { existsSync, readFileSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { clusters } from '../../dsl/catalogue/clusters.js';
import { groupBy } from '../../dsl/data.js';
import { type Benchmark, cluster, defineCluster, defineModel, tp } from '../../dsl/index.js';
import { resolve } from '../../dsl/resolve/resolve.js';
import { sbatchScript } from '../../generators/sbatch/script.js';
import { labModel, oneNode } from '../support/lab.js';
import { repository } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { faultLab } from './support/faults.js';
import { slurmRelease } from './support/slurm-config.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const cpus = 384;
const slurm = useSlurm({ nodes: 3, memory: true, cpus, gpuTypes: ['a100', 'h100', 'h200'] });
const { submit, run } = faultLab(slurm);

const probe = `((SLURM_PROCID == 0)) || exit 0
  [[ $(ulimit -Sl) == $(ulimit -Hl) ]] && locked=raised
  echo "$SLURM_STEP_ID $SLURM_STEP_GPUS $locked $(ulimit -Sn)" >/stand-ins/grant-$SLURM_JOB_ID`;
const programs = ['sglang.launch_server', 'vllm', 'atom.entrypoints.openai_server', 'trtllm-llmapi-launch'];
const commands = {
  ...Object.fromEntries(programs.map((program) => [program, `(${probe}); exec sleep infinity`])),
  // Slurm 22.05 would queue a job that no node can satisfy.
  sbatch: 'ulimit -Sl 64 -Sn 256; /usr/bin/sbatch --test-only "$@" && exec /usr/bin/sbatch "$@"',
};

async function expectWholeNodes(benchmark: Benchmark, gpus: number) {
  // A profile that names a number of CPUs knows its site's nodes, which may be smaller than these.
  const { directives } = resolve(benchmark)[0].cluster.slurm;
  const named = Number(directives['cpus-per-task'] ?? Number(directives['cpus-per-gpu'] ?? cpus / gpus) * gpus);
  const job = await submit(benchmark, { commands });
  const file = slurm.path(`/stand-ins/grant-${job.id}`);
  await job.until('its engine started', () => existsSync(file) && readFileSync(file, 'utf8'));
  const [step, devices, lockedMemory, openFiles] = readFileSync(file, 'utf8').split(' ');
  const shown = await slurm.run('bash', [
    '-c',
    'scontrol show step $0.$1; scontrol --details show job $0',
    job.id,
    step,
  ]);
  await slurm.run('scancel', [job.id]);
  const number = (pattern: RegExp) => Number(pattern.exec(shown)?.[1]);
  expect(
    {
      gpusAsked: number(/TresPerNode=\S*gpu:(?:\w+:)?(\d+)$/m),
      seesThem: devices.split(',').length >= gpus,
      cpus: Math.min(number(/TRES=cpu=(\d+)/), named),
      memoryMib: number(/CPU_IDs=\S+ Mem=(\d+)/),
      lockedMemory,
      hasOpenFiles: Number(openFiles) > 256,
    },
    shown,
  ).toEqual({
    gpusAsked: gpus,
    seesThem: true,
    cpus: named,
    memoryMib: 4_000_000,
    lockedMemory: 'raised',
    hasOpenFiles: true,
  });
}

// The test cluster's nodes have this machine's kind of CPU.
const filling = (profile, engine, nodes = 1) =>
  cluster(profile, { arch: machine() === 'x86_64' ? 'x86_64' : 'aarch64' })
    .model(defineModel(labModel))
    .engine(engine)
    .image('lab/engine:1')
    .agg(tp(profile.facts.gpu.perNode * nodes))
    .fixedSeq(8, 8)
    .conc(1);

const enginesOf = { nvidia: ['sglang', 'vllm', 'trtllm'], amd: ['sglang', 'vllm', 'atom'] };

const builtIn = Object.entries(clusters).flatMap(([name, profile]) => {
  const { gpu } = profile.facts;
  return gpu ? enginesOf[gpu.vendor].map((engine) => ({ name, engine, gpu, benchmark: filling(profile, engine) })) : [];
});

/** All that a script asks of Slurm, but for names. Scripts that agree in it are tried once. */
const requestOf = ({ benchmark }: { benchmark: Benchmark }) =>
  sbatchScript(resolve(benchmark)[0])
    .match(/^#SBATCH --(?!job-name|account|partition).*|--srun \S+|--mpi\b/gm)!
    .join(' ');

const requests = [...groupBy(builtIn, requestOf).values()].map((alike) => {
  const listed = (key: 'name' | 'engine') => [...new Set(alike.map((each) => each[key]))].join(', ');
  return [`${listed('engine')} on ${listed('name')}`, alike[0]] as const;
});

describe.concurrent('a whole node, with raised limits, goes to', () => {
  test.for(requests)('%s', ([, { benchmark, gpu }]) => expectWholeNodes(benchmark, gpu.perNode));

  test.skipIf(slurmRelease === '22.05')('a worker of two nodes on a profile with --segment', () =>
    expectWholeNodes(filling(clusters.b200, 'sglang', 2), 8),
  );

  test.for(['sglang', 'trtllm'] as const)("%s on a profile that names all of a node's CPUs", async (engine) => {
    for (const exclusive of [true, false]) {
      const site = { slurm: { exclusive, directives: { 'cpus-per-task': `${cpus}`, mem: '0' } } };
      await expectWholeNodes(oneNode(site).engine(engine).frontend('none'), 8);
    }
  });
});

test('a whole node goes to each engine on a drafted profile', async () => {
  const script = `import { draftProfile } from '${repository}/cli/setup/draft-profile.ts';
    console.log(JSON.stringify(draftProfile('/project')))`;
  const jiti = join(repository, 'node_modules/.bin/jiti');
  const draft = JSON.parse(await slurm.run(jiti, [join(sandbox({ 'draft.ts': script }), 'draft.ts')]));
  const profile = defineCluster({ ...draft, containers: 'pyxis', paths: { inferencex: './InferenceX' } });
  await Promise.all(enginesOf.nvidia.map((engine) => expectWholeNodes(filling(profile, engine), 8)));
});

test('the node check fails a job that is bound to fewer CPUs than its GPUs', async () => {
  const commands = { python3: `exec taskset --cpu-list 0 ${standInFolder}/bin/python3 "$@"` };
  const { job, failure } = await run(oneNode({ slurm: { exclusive: false } }), { commands });
  expect(job.read('job.log')).toMatch(/Granted on node\d: 8 GPUs, 1 usable CPUs/);
  expect(failure).toMatchObject({
    phase: 'nodes',
    fault: 'benchmark',
    cause: expect.stringContaining('the job has 1 CPU for 8 GPUs'),
  });
});

test('a job records what it was granted, and warns of little memory', async () => {
  const { job, state, nodes, granted } = await run(oneNode({ slurm: { exclusive: false } }));
  expect(state).toBe('passed');
  expect(granted).toMatchObject({ [nodes[0]]: { gpus: 8, memoryMib: 1024, openFiles: expect.any(Number) } });
  expect(job.read('job.log')).toMatch(/Warning: The job has 1024 MiB of memory on node\d for 8 GPUs/);
});

test.for([
  ['--gpus-per-node=4', 'gpus-per-node', 'has 4 of the 8 GPUs'],
  ['--gres=none', 'gres', 'has none of the GPUs'],
] as const)('a job that was submitted with %s fails before it loads anything', async ([option, gpuRequest, cause]) => {
  const { job, failure } = await run(oneNode({ slurm: { exclusive: false, gpuRequest } }), { sbatch: [option] });
  expect(failure).toMatchObject({ phase: 'nodes', fault: 'benchmark', cause: expect.stringContaining(cause) });
  expect(job.records).toEqual([]);
});

test('a job with less memory than a worker offloads fails before it loads anything', async () => {
  const { failure } = await run(
    oneNode({ dramMib: 1_000_000, slurm: { exclusive: false } }).offload({ backend: 'hicache', utilization: 0.5 }),
  );
  expect(failure).toMatchObject({ fault: 'benchmark', cause: expect.stringMatching(/1024 MiB .* offloads \d+ GB/) });
});
