import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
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
