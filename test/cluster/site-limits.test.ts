import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defineModel } from '../../dsl/index.js';
import { labModel, oneNode, twoNodes } from '../support/lab.js';
import { writeFiles } from '../support/sandbox.js';
import { apptainerOptions, writeImage } from './support/apptainer.js';
import { faultLab } from './support/faults.js';
import { standInFolder } from './support/stand-ins.js';
import { toolsBin } from './support/tools.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();
const { root, prepare, run } = faultLab(slurm);
const contained = (site = {}) =>
  oneNode({ containers: 'pyxis', ...site })
    .image('lab/engine:1')
    .custom({ command: 'true' });

describe.concurrent('a job', () => {
  test('makes its Pyxis containers writable, unless told otherwise', async () => {
    const commands = {
      srun: `[[ $* != *--container-image* ]] || echo "srun $*" >&2; exec ${standInFolder}/bin/srun "$@"`,
    };
    const optionsOf = async (srunOptions) => {
      const { job } = await run(contained({ slurm: { srunOptions } }), { commands });
      return job.read('logs/agg*.out').match(/--container-(writable|readonly)/g);
    };
    expect(await Promise.all([{}, { 'container-readonly': '' }].map(optionsOf))).toEqual([
      ['--container-writable'],
      ['--container-readonly'],
    ]);
  });

  test('raises the limit on locked memory, and warns when RDMA needs more', async () => {
    const benchmark = twoNodes({ network: { rdmaDevices: ['rdma0'] } }).custom({
      command: 'echo "locked $(ulimit -Sl) of $(ulimit -Hl)"',
    });
    const commands = { sbatch: 'ulimit -Sl 64; exec /usr/bin/sbatch "$@"' };
    const { job } = await run(benchmark, { commands });
    const [, soft, hard] = /^locked (\w+) of (\w+)/m.exec(job.read('logs/*.out'))!;
    expect(soft).toBe(hard);
    expect(/Warning: .* locked memory/.test(job.read('job.log'))).toBe(hard !== 'unlimited');
  });

  const fromHub = (paths) => contained({ paths }).model(defineModel({ ...labModel, path: undefined }));

  test('has a home of its own around a bare Hub cache in Apptainer', async () => {
    const [folder, cache] = [join(root, 'image'), join(root, 'bare for apptainer')];
    await writeImage(folder);
    writeFiles(cache, { marker: '' });
    const mounts = ['/usr', '/stand-ins', standInFolder, dirname(toolsBin)].map((host) => ({ host, container: host }));
    const passEnv = ['APPTAINERENV_PREPEND_PATH'];
    const benchmark = oneNode({ containers: 'apptainer', mounts, passEnv, paths: { bareHubCache: cache } })
      .image(`docker-archive://${folder}/image.tar`)
      .custom({ command: 'test -e "$HF_HUB_CACHE/marker" && grep " $HF_HOME " /proc/mounts' });
    const { env, commands } = apptainerOptions(folder);
    const path = { APPTAINERENV_PREPEND_PATH: `${standInFolder}/bin` };
    const { job, state } = await run(benchmark, { env: { ...env, ...path }, commands });
    expect(state, job.output).toBe('passed');
  });

  test('finds a model in a bare Hub cache, and refuses to download it again into a home that holds it', async () => {
    const cache = join(root, 'bare');
    const folder = `${cache}/models--lab--model`;
    const files = ['config.json', 'tokenizer.json', 'pytorch_model.bin'].map((name) => [`snapshots/a/${name}`, '{}']);
    writeFiles(folder, { 'refs/main': 'a', ...Object.fromEntries(files) });
    const seen = 'test -e "$HF_HUB_CACHE/models--lab--model/refs/main"';
    const found = await run(fromHub({ bareHubCache: cache }).custom({ command: seen }));
    expect([found.state, found.job.files('logs/download.out')]).toEqual(['passed', []]);

    const project = await prepare(fromHub({ hubCache: cache }));
    await slurm.run('rm', ['-r', `${cache}/hub`]);
    expect((await run(project)).failure).toMatchObject({
      phase: 'model',
      cause: expect.stringContaining('paths.bareHubCache'),
    });
  });

  test.for(['$x', '"', '`', '\\'])('refuses a mount with %s, which Pyxis would misread', async (text) => {
    const { failure } = await run(contained({ mounts: [{ host: join(root, `a${text}b`), container: '/data' }] }));
    expect(failure?.cause).toContain('Pyxis cannot mount');
  });
  test("records an AMD GPU's power under the number that places workers", async () => {
    const amdSmi = `[[ $1 == list ]] && echo gpu,hip_id || echo gpu,socket_power
      for gpu in {0..7}; do [[ $1 == list ]] && echo "$gpu,$((7 - gpu))" || echo "$gpu,50$gpu"; done`;
    const benchmark = oneNode({ gpu: { type: 'mi355x', vendor: 'amd' } }).power();
    const { job } = await run(benchmark, { commands: { 'amd-smi': amdSmi } });
    expect(job.read('logs/power/samples.csv')).toContain(',0,507.0\n');
  });
});
