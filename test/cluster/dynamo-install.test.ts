import { cpSync, existsSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { cluster, tp4 } from '../../dsl/index.js';
import { hasTool } from '../support/requirements.js';
import { sandbox } from '../support/sandbox.js';
import { apptainerOptions, writeImage } from './support/apptainer.js';
import { commitSource, mockers, writeIndex, writeModel } from './support/dynamo.js';
import { type Job, until } from './support/job.js';
import { projectIn } from './support/project.js';
import { standInFolder } from './support/stand-ins.js';
import { toolsBin } from './support/tools.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 2 });
const wheels = join(dirname(toolsBin), 'wheels');
const hasWheels = hasTool("Dynamo's wheels (run test/cluster/install-tools.sh)", `test -d "${wheels}"`);

const model = { id: 'stand-in', prefix: 'tiny', precision: 'fp8', path: './model', thresholds: {} };
const under = (dynamo: object, site: object) =>
  cluster('h200', site)
    .model(model)
    .image('stand-in:1')
    .engine('sglang')
    .agg(tp4)
    .frontend('dynamo', { dynamo: { eventPlane: 'zmq', ...dynamo } })
    // pip's own index has nothing.
    .jobEnv({ PIP_INDEX_URL: 'file:///nowhere' })
    .fixedSeq(100, 10)
    .conc(1);
const options = { standIns: ['client' as const], commands: mockers };

async function green(job: Job) {
  expect((await job.wait()).state, job.output).toBe('COMPLETED');
  return job;
}

test.runIf(hasWheels)(
  'a real release is installed for real Apptainer, and wins over the one in the image',
  async () => {
    const folder = sandbox();
    for (const wheel of readdirSync(wheels))
      cpSync(join(wheels, wheel), join(folder, 'index', wheel.split('-')[0]!.replaceAll('_', '-'), wheel));
    await Promise.all([writeIndex(join(folder, 'index')), writeImage(join(folder, 'image'))]);
    // The image is only a shell, so it borrows this machine's programs, and with them a later Dynamo.
    const borrowed = ['/usr', '/stand-ins', standInFolder, dirname(toolsBin), join(folder, 'index')];
    const mounts = borrowed.map((host) => ({ host, container: host, readOnly: host !== '/stand-ins' }));
    const packageIndex = `file://${folder}/index`;
    const site = { containers: 'apptainer', mounts, packageIndex, passEnv: ['APPTAINERENV_PREPEND_PATH'] };
    const benchmark = under({ version: '1.3.1' }, site).image(`docker-archive://${folder}/image/image.tar`);
    const { env, commands } = apptainerOptions(folder);
    // Loading Dynamo's core hangs here: the tools' fuse-overlayfs never answers its statx of the root folder.
    // So the worker only says which core it would load, and ends the job.
    const where = `exec "$STAND_IN_PYTHON" -c 'import importlib.util as u; print("Core:", u.find_spec("dynamo._core").origin)'`;
    const job = await (
      await projectIn(slurm, folder, [benchmark])
    ).submit(undefined, {
      standIns: ['client'],
      env: { ...env, APPTAINERENV_PREPEND_PATH: `${standInFolder}/bin` },
      commands: { ...commands, 'dynamo.sglang': where, 'dynamo.frontend': 'exec sleep infinity' },
    });
    await job.wait();
    expect(job.json('logs/installed-*.json').installed).toMatchObject({
      'ai-dynamo': '1.3.1',
      'ai-dynamo-runtime': '1.3.1',
    });
    expect(job.read('logs/agg_w0.out')).toContain('Core: /benchsmith-packages/dynamo-x86_64-');
  },
);

test('a commit is built once for two jobs, after a build that was killed, and again when files are purged', async () => {
  const folder = sandbox();
  const repository = join(folder, 'source');
  await commitSource(repository, '9.0');
  // Its name ends like the wanted one, and is listed first.
  await execa('git', ['branch', 'feature/main'], { cwd: repository });
  const commit = await commitSource(repository, '9.1');
  await writeModel(folder);
  const site = { mounts: [{ host: repository, container: repository }], paths: { builds: './builds' } };
  const byCommit = under({ commit, repository }, site);
  const slow = byCommit.name('slow').jobEnv({ STAND_IN_BUILD_SECONDS: 600 });
  const byBranch = under({ commit: 'main', repository }, site).name('branch');
  const project = await projectIn(slurm, folder, [slow, byCommit.name('commit'), byBranch]);
  const [killed, ...names] = project.allocations.map(({ name }) => name);
  const cached = (pattern: string) =>
    globSync(pattern, { cwd: join(folder, 'builds'), onlyFiles: false, expandDirectories: false, absolute: true });

  const first = await project.submit(killed, options);
  await until(() => cached('*.part').length > 0);
  await slurm.run('scancel', ['--signal=KILL', '--batch', first.id]);
  await first.wait();
  // As if a few minutes had passed.
  for (const lock of cached('*.lock')) utimesSync(lock, 0, 0);

  const jobs = await Promise.all(names.map(async (name) => green(await project.submit(name, options))));
  expect(jobs.filter(({ output }) => output.includes('Installing dynamo'))).toHaveLength(1);
  for (const job of jobs) {
    expect(job.json('logs/installed-*.json')).toMatchObject({ source: { commit }, installed: { 'ai-dynamo': '9.1' } });
    expect(job.read('logs/agg_w0.out')).toContain('Stand-in packages: 9.1');
  }

  const [module] = cached('*/site/dynamo/stand_in.py');
  rmSync(module!);
  await green(await project.submit(names[0], options));
  expect(existsSync(module!)).toBe(true);
});

test.each([
  [{ version: '1.3.0.dev20260721' }, /^Dynamo 1.3.0.dev20260721 is only on .* Name that as packageIndex of h200/],
  [{ wheel: '9.9' }, /^install_agg .*ai-dynamo-runtime==9.9/],
])('a Dynamo that cannot be had fails the job before any server starts: %o', async (dynamo, cause) => {
  const folder = sandbox();
  const job = await (await (await projectIn(slurm, folder, [under(dynamo, {})])).submit(undefined, options)).wait();
  expect(job.status.failure.cause).toMatch(cause);
  expect(job.files('logs/etcd.out')).toEqual([]);
  expect(globSync('.cache/images/builds/*', { cwd: folder, onlyFiles: false })).toEqual([]);
});
