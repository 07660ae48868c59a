/** Bad nodes, taken ports, files edited in the queue, and many jobs importing one image. */
import { appendFileSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defineModel } from '../../dsl/index.js';
import { labModel, oneNode, twoNodes } from '../support/lab.js';
import { faultLab } from './support/faults.js';
import { until } from './support/job.js';
import type { Project } from './support/project.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 12 });
// Two nodes are kept for the tests that damage one.
const { prepare, submit, ended, run } = faultLab(slurm, ['--exclude=node7,node8']);
const damaged = { sbatch: ['--nodelist=node7,node8'] };
const on = (node: string, script: string) => slurm.run('bash', ['-ec', script], { node });

describe.concurrent('before anything loads, a job', () => {
  describe.sequential('checks its nodes', () => {
    async function refusal(...given: Parameters<typeof run>) {
      const { job, failure } = await run(given[0], { ...damaged, ...given[1] });
      expect(job.records).toEqual([]);
      expect(failure).toMatchObject({ phase: 'nodes', fault: 'node', node: 'node8' });
      return failure!.cause;
    }

    test('for a port that someone else holds, which it neither uses nor kills', async () => {
      const listen = `import socket; s = socket.create_server(("", 6100)); print(flush=True); input(); s.setblocking(False)
try: s.accept()
except BlockingIOError: print("untouched")`;
      const holder = slurm.exec('python3', ['-c', listen], { node: 'node8' });
      await new Promise((resolve) => holder.stdout.once('data', resolve));
      expect(await refusal(twoNodes())).toBe('On node8, port 6100 is held by another process.');
      holder.stdin.end('\n');
      expect((await holder).stdout).toContain('untouched');
    });

    test('for a port that another job will bind once its model has loaded', async () => {
      const sharing = oneNode({ slurm: { exclusive: false, gpuRequest: 'none' } });
      const sbatch = ['--nodelist=node8', '--mem=1G'];
      const first = await submit(sharing, { sbatch, behaviour: [{ loadSeconds: 600 }] });
      await first.reached({ kind: 'engine' });
      expect(await refusal(sharing, { sbatch })).toContain('On node8, port 8000 belongs to another job');
      await slurm.run('scancel', [first.id]);
      await ended(first);
    });

    test('for weights and an image that were staged on only one of them', async () => {
      for (const file of ['model/pytorch_model.bin', 'engine.sqsh']) slurm.write(`/nodes/node7/${file}`, 'staged');
      const model = defineModel({ ...labModel, path: '/local/model' });
      const cause = await refusal(twoNodes({ containers: 'pyxis' }).model(model).image('/local/engine.sqsh'));
      expect(cause).toContain('On node8, the model /local/model does not exist.');
      expect(cause).toContain('On node8, the image /local/engine.sqsh does not exist');
    });

    test('for a full disk', async () => {
      await on('node7', 'mkdir /local/tmp');
      await on('node8', 'mkdir /local/tmp && mount -t tmpfs -o size=4k tmpfs /local/tmp');
      expect(await refusal(twoNodes(), { env: { TMPDIR: '/local/tmp' } })).toContain('/local/tmp is full');
    });

    test('for room to unpack its images', async () => {
      await on('node7', 'mkdir /local/data');
      await on('node8', 'mkdir /local/data && mount -t tmpfs -o size=4k tmpfs /local/data');
      const env = { XDG_DATA_HOME: '/local/data/user-1000' };
      const project = await prepare(twoNodes({ containers: 'pyxis' }).image('./big.sqsh').custom({ command: 'true' }));
      const image = join(project.folder, 'big.sqsh');
      await slurm.run('enroot', ['import', '--output', image, 'docker://lab/big:1']);
      await slurm.run('truncate', ['--size=200M', image]);
      expect(await refusal(project, { env })).toContain('On node8, /local/data is full');

      await on('node8', 'mount -o remount,size=100m /local/data');
      const { job, state } = await run(project, { ...damaged, env });
      expect(state).toBe('passed');
      expect(job.read('job.log').match(/Warning: Pyxis unpacks.*free/g)).toEqual([
        'Warning: Pyxis unpacks at least 200 MiB of images on node8, and /local/data has 100 MiB free',
      ]);
    });

    test('for an RDMA device that is down', async () => {
      const project = await prepare(twoNodes({ network: { rdmaDevices: ['rdma0'] } }));
      await on('node8', 'cd /sys/class/infiniband/rdma0/ports && mount -t tmpfs tmpfs 1 && echo 1: DOWN >1/state');
      expect(await refusal(project)).toBe('On node8, RDMA device rdma0 is absent or not active.');
    });

    test('for an address that its peers cannot reach', async () => {
      for (const node of [7, 8]) {
        const link =
          'ip link add fab0 type veth peer name unplugged && ip link set unplugged up && ip link set fab0 up';
        await on(`node${node}`, `${link} && ip address add 10.78.0.${node}/24 dev fab0`);
      }
      const cause = await refusal(twoNodes({ network: { interface: 'fab0' } }));
      expect(cause).toContain('the address 10.78.0.8 cannot be reached from node7');
    });

    test('and names one that Slurm loses later', async () => {
      const job = await submit(twoNodes(), { ...damaged, behaviour: [{ loadSeconds: 600 }] });
      await job.reached({ node: 'node8' });
      await slurm.run('scontrol', ['update', 'NodeName=node8', 'State=down', 'Reason=test']);
      await until(() => job.status.state !== 'running');
      expect(job.status.failure).toMatchObject({ fault: 'node', node: 'node8' });
    });
  });

  test('refuses a model with a config and no weights, and blames no node', async () => {
    const project = await prepare(twoNodes());
    rmSync(join(project.folder, 'model/pytorch_model.bin'));
    const { failure } = await run(project);
    expect(failure).toMatchObject({ fault: 'benchmark', cause: expect.stringContaining('holds no weights') });
  });

  test.for(['lab/queued.sbatch', 'runtime/probe.py'])(
    'refuses to run if %s changed while it was queued',
    async (file) => {
      const project = await prepare(oneNode().name('queued'));
      const job = await submit(project, { sbatch: ['--hold'] });
      const path = join(project.folder, 'generated', file);
      appendFileSync(path, '# edited\n');
      utimesSync(path, new Date(), new Date(Date.now() + 60_000));
      await slurm.run('scontrol', ['release', job.id]);
      expect((await ended(job)).failure!.cause).toContain(`${path} changed while the job was queued`);
    },
  );
});

describe.concurrent('jobs that share a cache', () => {
  const contained = (image: string) => oneNode({ containers: 'pyxis' }).image(image).custom({ command: 'true' });
  const imagesOf = (project: Project) => join(project.folder, '.cache/images');
  const importsOf = (image: string) => slurm.run('grep', [image, '/stand-ins/imports']);

  test('import an image once when ten start together, and replace it when it has been cut short', async () => {
    const project = await prepare(contained('nvcr.io/lab/shared:1'));
    // The import lasts until the nine others are waiting for it.
    const enroot = `until (($(grep -l 'Waiting for the job' ../*/job.log | wc -l) == 9)); do sleep 0.5; done
      exec ${standInFolder}/bin/enroot "$@"`;
    const together = await Promise.all(Array.from({ length: 10 }, () => run(project, { commands: { enroot } })));
    expect(together.map(({ state }) => state)).toEqual(Array(10).fill('passed'));
    expect(await importsOf('shared')).toMatch(/^node\d+ x86_64 docker:\/\/nvcr.io#lab\/shared:1 .*\.part$/);
    const [name, ...others] = readdirSync(imagesOf(project));
    expect([name, ...others]).toEqual([expect.stringMatching(/^nvcr.io_lab_shared_1-\w+-x86_64.sqsh$/)]);

    // As a job that was killed would leave things.
    const file = join(imagesOf(project), name!);
    writeFileSync(file, 'hsqs');
    mkdirSync(`${file}.lock`);
    writeFileSync(`${file}.1-1.part`, 'hsqs');
    for (const left of [`${file}.lock`, `${file}.1-1.part`]) utimesSync(left, 0, 0);
    expect((await run(project)).state).toBe('passed');
    expect(readdirSync(imagesOf(project))).toEqual([name]);
    expect((await importsOf('shared')).split('\n')).toHaveLength(2);
  });

  test('do not wait for a lock that a full disk refuses', async () => {
    const mkdir = `[[ $1 != *.lock ]] && exec /bin/mkdir "$@"; echo "mkdir: $1: No space left on device" >&2; exit 1`;
    const { failure } = await run(contained('lab/large:1'), { commands: { mkdir } });
    expect(failure!.cause).toMatch(/^Cannot write to .*images: No space left on device/);
  });

  test.for([
    ['fails', { STAND_IN_IMPORT_FAILS: '1' }, 'returned error code: 503'],
    ['is for another CPU', { STAND_IN_IMAGE_ARCH: 'ppc64le' }, 'ppc64le != amd64'],
  ] as const)('leave nothing behind when an import %s', async ([, env, error]) => {
    const project = await prepare(contained('lab/unavailable:1'));
    const { job, failure } = await run(project, { env });
    expect(failure!.cause).toBe('Could not import the image lab/unavailable:1 for x86_64.');
    expect(job.output).toContain(error);
    expect(readdirSync(imagesOf(project))).toEqual([]);
  });

  test('download a model once, and run their workers offline', async () => {
    const hubClient = `import os, pathlib, time
def snapshot_download(model):
    folder = pathlib.Path(os.environ["HF_HOME"], "hub/models--lab--model")
    (folder / "snapshots/a").mkdir(parents=True)
    (folder / "refs").mkdir()
    (folder / "refs/main").write_text("a")
    time.sleep(2)
    for name in "pytorch_model.bin", "config.json", "tokenizer.json":
        (folder / "snapshots/a" / name).write_text("stand-in")
    return folder / "snapshots/a"`;
    const project = await prepare(
      contained('lab/hub:1')
        .custom({ command: 'test "$MODEL_COMMIT" = a' })
        .model(defineModel({ ...labModel, path: undefined })),
    );
    project.plant('runtime/huggingface_hub.py', hubClient);
    const both = await Promise.all([run(project), run(project)]);
    expect(both.map(({ state }) => state)).toEqual(['passed', 'passed']);
    expect(both.flatMap(({ job }) => job.files('logs/download.out'))).toHaveLength(1);
    expect(both[0].job.records[0]!.env).toMatchObject({ HF_HUB_OFFLINE: '1', HF_HOME: '/hf_hub_cache' });
    expect(both.map(({ modelCommit }) => modelCommit)).toEqual(['a', 'a']);
    for (const { env } of both[0].job.records) expect(env.HF_HUB_CACHE).toBe('/hf_hub_cache/hub');
  });
});
