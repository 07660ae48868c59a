import { describe, expect, test } from 'vitest';
import { oneNode, twoNodes } from '../support/lab.js';
import { faultLab } from './support/faults.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm();
const { run } = faultLab(slurm);

describe.concurrent('a job', () => {
  test.for(['none', 'pyxis'] as const)('passes on only ordinary and named variables, under %s', async (containers) => {
    const stray = { SGLANG_SIMULATE_ACC_LEN: '4', NCCL_P2P_DISABLE: '1', OMP_NUM_THREADS: '9', 'made.up': '1' };
    const hub = { HF_ENDPOINT: 'http://localhost:1', HF_HUB_ETAG_TIMEOUT: '9', HF_XET_HIGH_PERFORMANCE: '1' };
    const passed = { SITE_FABRIC: 'a b\nc', ...hub, LD_LIBRARY_PATH: '/opt/site/lib' };
    const hidden = { LAB_TOKEN: 'made-up-token', PIP_INDEX_URL: 'http://me:made-up-word@localhost:1/simple' };
    const benchmark = oneNode({ containers, passEnv: ['SITE_FABRIC', 'SITE_DEFAULT', 'LAB_TOKEN'] })
      .image('lab/engine:1')
      .secrets('LAB_TOKEN')
      .env({ SITE_DEFAULT: 'recipe' });
    const env = { ...stray, ...passed, ...hidden, SITE_DEFAULT: 'shell', 'BASH_FUNC_stray%%': '() { :; }' };
    const { job, state, variables } = await run(benchmark, {
      env: { ...env, STAND_IN_IMAGE_ENV: 'SITE_FABRIC=image', npm_command: 'exec' },
    });
    expect(state, job.output).toBe('passed');
    expect(new Set(job.records.map(({ kind }) => kind))).toEqual(new Set(['engine', 'client']));
    for (const record of job.records) {
      expect(Object.keys(record.env).filter((name) => name in stray || name.includes('stray'))).toEqual([]);
      expect(record.env).toMatchObject({ SITE_FABRIC: passed.SITE_FABRIC, ...hub, ...hidden });
    }
    expect(job.records[0].env.SITE_DEFAULT).toBe('recipe');
    expect(variables?.passed).toMatchObject({ ...passed, PIP_INDEX_URL: 'http://***@localhost:1/simple' });
    expect(variables?.withheld).toEqual(expect.arrayContaining(Object.keys(stray)));
    expect(job.output).toMatch(/Note: as usual, .* NCCL_P2P_DISABLE .*SGLANG_SIMULATE_ACC_LEN/);
    expect(job.output).not.toMatch(/Note: as usual, .*(HYDRA|MCA|npm)_/);
    expect(job.read('**') + job.output).not.toContain('made-up-');
  });

  test('takes no step options from the allocation that it was submitted in', async () => {
    const sbatch = `export SRUN_CPUS_PER_TASK=2 SLURM_LABELIO=1 SLURM_HET_SIZE=2 SCANCEL_PARTITION=other
      exec salloc --quiet --nodes=1 --gpus=1 --cpus-per-task=2 /usr/bin/sbatch "$@"`;
    const { job, state } = await run(twoNodes({ slurm: { exclusive: true } }), { commands: { sbatch } });
    expect(state, job.output).toBe('passed');
    expect(new Set(job.records.map(({ env }) => env.SLURM_CPUS_ON_NODE))).toEqual(new Set(['256']));
  });

  test("gives Enroot's hooks the variables that are meant for them", async () => {
    const srun = `[[ $* != *--container-image* ]] || echo "hooks: $MELLANOX_VISIBLE_DEVICES,$ENROOT_RESTRICT_DEV,$OTHER $*" >&2
      exec ${standInFolder}/bin/srun "$@"`;
    const benchmark = oneNode({ containers: 'pyxis', env: { MELLANOX_VISIBLE_DEVICES: 'all' } })
      .image('lab/engine:1')
      .env({ ENROOT_RESTRICT_DEV: 'n', OTHER: 'inside' })
      .custom({ command: 'true' });
    const { job } = await run(benchmark, { commands: { srun }, env: { MELLANOX_VISIBLE_DEVICES: 'none' } });
    expect(job.read('logs/agg_w0.out')).toMatch(/hooks: all,n, .*--container-env=\S*MELLANOX_VISIBLE_DEVICES/);
    expect(job.read('logs/custom.out')).toContain('hooks: ,, ');
  });
});
