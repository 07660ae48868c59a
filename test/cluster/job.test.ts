import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { tp, tp4 } from '../../dsl/index.js';
import { parsePlan } from '../../dsl/stored-plan.js';
import { writeFiles } from '../support/sandbox.js';
import { oneNode, twoNodes } from '../support/lab.js';
import { apptainerOptions, writeImage } from './support/apptainer.js';
import { faultLab } from './support/faults.js';
import { standInFolder } from './support/stand-ins.js';
import { toolsBin } from './support/tools.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 8 });
const { root, prepare, submit, ended, run } = faultLab(slurm);
const awkward = `a "b" 'c' #d $(e) %j \\ : é`;

describe.concurrent('a job', () => {
  test('leaves one fresh folder that says what ran, and writes nothing else into the project', async () => {
    const benchmark = twoNodes({ containers: 'pyxis' }).name('tidy').image('lab/engine:1').setupScript('./setup.sh');
    const project = await prepare(benchmark, { 'setup.sh': 'echo set up' });
    const listing = () => globSync('**', { cwd: project.folder, dot: true, ignore: ['runs', '.cache'] }).sort();
    const before = listing();
    const held = await submit(project, { sbatch: ['--hold'] });
    writeFiles(project.folder, { [`runs/${held.id}-tidy/logs/results_of_an_earlier_job.json`]: '{}' });
    await slurm.run('scontrol', ['release', held.id]);
    const { job, phases, files, outcomes } = await ended(held);

    expect(outcomes).toEqual(['passed', 'passed']);
    expect(job.files('logs/**/results*.json')).toHaveLength(2);
    expect(phases.map(({ name }) => name).join(' ')).toBe(
      'start nodes images workers frontend fixed-sequence verdict teardown',
    );
    expect(parsePlan(job.read('plan.json'), 'plan.json')).toEqual(project.allocations);
    expect(Object.keys(files)).toEqual(expect.arrayContaining(['tidy.sbatch', 'setup.sh', 'runtime/probe.py']));
    for (const [file, hash] of Object.entries(files)) {
      expect(
        createHash('sha256')
          .update(job.read(`files/${file}`))
          .digest('hex'),
      ).toBe(hash);
    }
    expect(listing()).toEqual(before);
    expect(job.records.at(-1)!.env.PYTHONDONTWRITEBYTECODE).toBe('1');
    expect(job.read('logs/decode_w0.out')).toContain('set up');
  });

  test.for(['none', 'pyxis'] as const)(
    'runs its own copy of the setup script, with containers: %s',
    async (containers) => {
      const benchmark = oneNode({ containers })
        .image('lab/engine:1')
        .setupScript('./setup.sh')
        .custom({ command: 'true' });
      const project = await prepare(benchmark, { 'setup.sh': 'echo as submitted' });
      const srun = `echo 'echo edited' >"${project.folder}/setup.sh"; exec ${standInFolder}/bin/srun "$@"`;
      const { job } = await run(project, { commands: { srun } });
      expect(job.read('logs/agg_w0.out')).toContain('as submitted');
    },
  );

  test("hands users' text to Slurm and to the engine unchanged", async () => {
    const benchmark = oneNode()
      .env({ TEXT: `${awkward}\r\n#SBATCH --nodes=9` })
      .flags({ 'chat-template': ':' })
      .slurm({ directives: { comment: `${awkward} hetjob` } });
    const { job, state } = await run(benchmark);
    expect(state).toBe('passed');
    expect(await slurm.run('scontrol', ['show', 'job', job.id])).toContain(`Comment=${awkward} hetjob`);
    expect(job.records[0]!.env.TEXT).toBe(`${awkward}\r\n#SBATCH --nodes=9`);
    expect(job.records[0]!.argv.join(' ')).toContain('--chat-template :');
  });

  test('passes a secret over the value in the image, and keeps it out of every file', async () => {
    const secret = 'made-up-token-for-this-test';
    const benchmark = oneNode({ containers: 'pyxis' }).image('lab/engine:1').secrets('LAB_TOKEN');
    const { job } = await run(benchmark, {
      env: { LAB_TOKEN: secret, HF_TOKEN: 'made-up-hub-token', STAND_IN_IMAGE_ENV: 'LAB_TOKEN=image' },
      commands: { 'sglang.launch_server': 'echo "token is $LAB_TOKEN $HF_TOKEN"; exit 1' },
    });
    expect(job.read('logs/agg_w0.out')).toContain(`token is ${'*'.repeat(secret.length)} ***`);
    expect(job.read('**') + job.output).not.toContain('made-up-');
  });

  test('raises the limit on open files, and warns when that is not enough', async () => {
    const project = await prepare(oneNode().conc(1_000_000).custom({ command: 'echo "$(ulimit -Sn) open"' }));
    const commands = { sbatch: 'ulimit -Sn 256; exec /usr/bin/sbatch "$@"' };
    const { job, state } = await run(project, { commands });
    expect(state).toBe('passed');
    expect(Number(/(\d+) open$/m.exec(job.read('logs/custom.out'))![1])).toBeGreaterThan(256);
    expect(job.output).toMatch(/Warning: node\d+ allows \d+ open files, and the top concurrency may need 3001024/);
  });

  test('gives each MPI task its own node and GPUs, and sets up each container once', async () => {
    const benchmark = twoNodes({ containers: 'pyxis', gpu: { perNode: 4 } })
      .engine('trtllm')
      .image('lab/engine:1')
      .frontend('trtllm-serve')
      .disagg({ prefill: tp(6), decode: tp(2) })
      .role('decode', { nodes: 'colocate' })
      .setupScript('./setup.sh')
      .custom({ command: 'true' });
    const { job, nodes, state } = await run(await prepare(benchmark, { 'setup.sh': 'echo "set up $SLURMD_NODENAME"' }));
    expect(state, job.output).toBe('passed');
    const ranks = job.records.filter(({ kind }) => kind === 'rank');
    const seen = ranks.map(({ node, env }) => `${env.SLURM_PROCID} ${nodes.indexOf(node)} ${env.CUDA_VISIBLE_DEVICES}`);
    expect(seen.sort()).toEqual([
      '0 0 0,1,2,3',
      '0 1 2,3',
      '1 0 0,1,2,3',
      '1 1 2,3',
      '2 0 0,1,2,3',
      '3 0 0,1,2,3',
      '4 1 0,1',
      '5 1 0,1',
    ]);
    expect(
      job
        .read('logs/prefill_w0.out')
        .match(/set up \w+/g)!
        .sort(),
    ).toEqual(nodes.map((node) => `set up ${node}`));
  });

  test('runs in real Apptainer, from an image that it imports', async () => {
    const folder = join(root, 'image');
    await writeImage(folder);
    // The image is only a shell, so it borrows this machine's programs.
    const borrowed = ['/usr', '/stand-ins', standInFolder, dirname(toolsBin)];
    const mounts = borrowed.map((host) => ({ host, container: host }));
    const passEnv = ['APPTAINERENV_PREPEND_PATH', 'NAMED'];
    const benchmark = twoNodes({ containers: 'apptainer', mounts, passEnv, paths: { compileCache: './compiled' } })
      .image(`docker-archive://${folder}/image.tar`)
      .secrets('LAB_TOKEN')
      .env({ OVERRIDDEN: awkward });
    const { env, commands } = apptainerOptions(folder);
    const stray = { APPTAINERENV_STRAY: '1', APPTAINER_ENV: 'STRAY=2', STRAY: '3', APPTAINERENV_LAB_TOKEN: 'stale' };
    const { job, outcomes } = await run(benchmark, {
      env: {
        ...env,
        ...stray,
        NAMED: 'site',
        LAB_TOKEN: 'submitter',
        APPTAINERENV_PREPEND_PATH: `${standInFolder}/bin`,
      },
      commands,
      behaviour: [{ kernels: ['k'] }],
    });
    expect(outcomes, job.output).toEqual(['passed', 'passed']);
    expect(Object.values(job.status.compileCache)[0]).toMatchObject({ warm: false, compiled: 2 });
    const { argv, env: seen } = job.records[0]!;
    expect(argv.join(' ')).toContain('--model-path /model');
    expect(seen).toMatchObject({ FROM_IMAGE: 'image', OVERRIDDEN: awkward, LAB_TOKEN: 'submitter', NAMED: 'site' });
    expect(seen).not.toHaveProperty('STRAY');
    expect(seen.APPTAINER_CONTAINER).toMatch(/x86_64\.sif$/);
  });
});

describe.concurrent('GPU power', () => {
  const gpus = (row: string) => `for gpu in 0 1 2 3 4 5 6 7; do echo "${row}"; done`;
  const nvidia = `[[ "$*" == '--query-gpu=index,power.draw --format=csv' ]] || exit 2
    echo 'index, power.draw [W]'; ${gpus('$gpu, 50$gpu.25 W')}`;
  const amd = `echo gpu,socket_power,gfx_voltage; ${gpus('$gpu,700,N/A')}`;

  test('is sampled on each worker node, for the GPUs that workers own', async () => {
    const benchmark = twoNodes().disagg({ prefill: tp4, decode: tp4 }).spread().power({ required: true });
    const { job, nodes, state } = await run(benchmark, { commands: { 'nvidia-smi': nvidia } });
    expect(state, job.output).toBe('passed');
    const manifest = job.json('logs/power/manifest.json');
    expect(manifest.producer).toBe('benchsmith.smi-sampler');
    expect(manifest.expected_devices).toHaveLength(8);
    expect(manifest.expected_devices[7]).toEqual({
      hostname: nodes[1],
      gpu_index: 3,
      assignments: [{ worker_role: 'decode' }],
    });
    expect(job.read('logs/power/samples.csv')).toContain(`,${nodes[1]},3,503.25\n`);
    expect(job.files('logs/power/windows/*')).toHaveLength(2);
  });

  test.for([true, false])('that stops midway fails the job only if it is required: %s', async (required) => {
    const benchmark = oneNode({ gpu: { type: 'mi355x', vendor: 'amd' } }).power({ required });
    const stopping = `[[ -e "$(echo logs/sa-bench*)" ]] && exit 1; ${amd}`;
    const behaviour = [{ on: 'client', seconds: 1 }];
    const { job, outcomes, failure } = await run(benchmark, { commands: { 'amd-smi': stopping }, behaviour });
    expect(outcomes).toEqual([required ? 'failed' : 'passed']);
    expect(job.read('logs/power/samples.csv')).toContain(',7,700.0\n');
    expect(failure?.cause).toEqual(
      required ? expect.stringContaining('do not bracket the measured window') : undefined,
    );
  });
});
