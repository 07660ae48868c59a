import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.js';
import { until } from './support/job.js';
import { Slurm } from './support/slurm.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 3 });
const shell = (script: string, cwd = '/') => slurm.exec('bash', ['-ec', script], { cwd });

test('each node is a host of its own, with GPUs and PMIx', async () => {
  const task = 'echo $HOSTNAME $(hostname -I) $CUDA_VISIBLE_DEVICES $PMIX_RANK';
  const { stdout } = await shell(`srun -N3 --gpus-per-node=2 --mpi=pmix bash -c '${task}' | sort`);
  expect(stdout.split('\n')).toEqual(['node1 10.77.0.1 0,1 0', 'node2 10.77.0.2 0,1 1', 'node3 10.77.0.3 0,1 2']);
});

test('a container sees its mounts and no other folder, and its image beats the host', async () => {
  const folder = sandbox({ 'logs/seen': '', hidden: '' });
  const { stdout, stderr } = await shell(
    `STAND_IN_IMAGE_ENV=$'A=image\\nB=image' enroot import --output image.sqsh docker://a/b:1
    A=host B=host srun --container-image=./image.sqsh --container-env=B --container-mounts=$PWD/logs:/logs:ro \
      bash -c "ls /logs; echo \\$STAND_IN_IMAGE \\$A \\$B; ls $PWD/hidden; touch /logs/new"`,
    folder,
  );
  expect(stdout).toBe('seen\na/b:1 image host');
  expect(stderr).toMatch(/hidden': No such file.*Read-only/s);
});

describe.concurrent('the stand-in for Pyxis', () => {
  const inside = (options: string, script: string) => `srun --container-image=a/b:1 ${options} bash -c '${script}'`;

  test('runs an ordinary user in a read-only root, unless asked otherwise', async () => {
    const look = 'echo $(whoami) $(for folder in / ~ /tmp; do touch $folder/new && echo $folder; done)';
    const { stdout } = await shell(`${inside('', look)}
      ${inside('--container-writable --container-remap-root', look)}
      ENROOT_ROOTFS_WRITABLE=y ${inside('', look)}`);
    expect(stdout.split('\n')).toEqual(['user /tmp', `root / ${homedir()} /tmp`, `user / ${homedir()} /tmp`]);
    expect(existsSync(join(homedir(), 'new'))).toBe(false);
  });

  test("starts in the image's folder, with its PATH and without the host's locale", async () => {
    const look = 'echo $PWD ${LANG-none} $([[ $PATH == *:/host ]] && echo host || echo image)';
    const { stdout } = await shell(`PATH+=:/host; ${inside('', look)}
      ${inside('--container-env=LANG,PATH --container-workdir=/tmp', look)}`);
    expect(stdout.split('\n')).toEqual(['/workspace none image', '/tmp C.UTF-8 host']);
  });

  test('keeps a named root for later jobs', async () => {
    const named = '--nodelist=node1 --container-name=kept --container-writable';
    expect((await shell(`${inside(named, 'echo kept >/note')}; srun ${named} cat /note`)).stdout).toBe('kept');
    expect(slurm.containerRoots()).toContain('node1/enroot/pyxis_kept');
  });

  test("shares a root among a node's tasks, and removes it inside the step, where a kill can stop that", async () => {
    const meet = `touch /$SLURM_LOCALID /tmp/$SLURM_LOCALID
      until [[ -e /0 && -e /1 && -e /tmp/0 && -e /tmp/1 ]]; do sleep 0.1; done; echo $SLURM_JOB_ID`;
    const step = inside('--nodes=2 --ntasks-per-node=2 --container-writable', meet);
    const ids = (await shell(`STAND_IN_REMOVE_SECONDS=1 ${step}`)).stdout.split('\n');
    expect(ids).toHaveLength(4);
    expect(slurm.containerRoots(ids[0])).toEqual([]);

    const slow = shell(`STAND_IN_REMOVE_SECONDS=600 ${inside('--job-name=slow', 'true')}`);
    await until(async () => (await slurm.leftovers()).includes('sleep 600 '), 200);
    const id = await slurm.run('squeue', ['--noheader', '--name=slow', '--format=%i']);
    await slurm.run('scancel', ['--signal=KILL', `${id}.0`]);
    await slow;
    expect(slurm.containerRoots(id)).toEqual([expect.stringContaining(`pyxis_${id}.0`)]);
  });
});

test('enroot refuses a malformed reference, and only warns of an image for another CPU', async () => {
  const folder = sandbox();
  for (const reference of ['lab/Engine:1', 'lab/engine:', 'a#b#c', 'lab/engine@md5:1', 'lab/an engine']) {
    const { stderr } = await shell(`enroot import --output x.sqsh 'docker://${reference}'`, folder);
    expect(stderr).toContain('Invalid image reference');
  }
  const foreign = 'STAND_IN_IMAGE_ARCH=ppc64le enroot import --output x.sqsh docker://nvcr.io#lab/engine:V1';
  const { stderr } = await shell(`${foreign}; srun --container-image=./x.sqsh true`, folder);
  expect(stderr).toMatch(/WARN.*ppc64le != .*Exec format error/s);
});

test('srun refuses an option that Pyxis does not document', async () => {
  expect((await shell('srun --container-gpus=all true')).stderr).toContain('unrecognized option');
});

test('a cluster changes nothing on this machine, and stopping it ends its jobs', async () => {
  const other = await new Slurm().start({ nodes: 1 });
  const running = other.exec('srun', ['bash', '-c', 'mkdir /benchsmith-test && sleep infinity']);
  await until(() => existsSync(other.path('/benchsmith-test')));
  expect(existsSync('/benchsmith-test')).toBe(false);
  await other.stop();
  expect((await running).failed).toBe(true);
  expect(existsSync(other.path('/'))).toBe(false);
});
