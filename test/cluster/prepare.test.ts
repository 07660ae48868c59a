import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/requirements.js';
import { mockers, writeIndex, writeModel } from './support/dynamo.js';
import { commands, modules } from './support/fetching.js';
import { until } from './support/job.js';
import { instant, lab } from './support/lab.js';
import { standInFolder } from './support/stand-ins.js';
import { useSlurm } from './support/use-slurm.js';

const slurm = useSlurm({ nodes: 2 });
const cli = ['node', join(repository, 'cli/bin.js')];

const options = { ...instant, commands };

const site = `containers: 'pyxis', slurm: { exclusive: true, segment: true, directives: { gres: 'gpu:8', mem: '0' } },
  mounts: [{ host: './modules', container: '/modules' }]`;
const contained = (name: string, image: string) =>
  `on({ ${site} }).image('${image}').jobEnv({ PYTHONPATH: '/modules' }).conc(1).name('${name}')`;
const dynamo = `.frontend('dynamo', { dynamo: { wheel: '9.0', eventPlane: 'zmq' } }).setupScript('./setup.sh')`;
const imports = (image: string) => slurm.exec('grep', ['-c', image, '/stand-ins/imports']).then(({ stdout }) => stdout);
const emptyQueue = () => until(async () => (await slurm.run('squeue', ['--noheader'])) === '', 300);
const fetched = async () => (await slurm.run('sort', ['/stand-ins/fetched'])).split('\n');

test('one job without GPUs fetches everything, so that neither the next nor a GPU job fetches anything', async () => {
  const model = `defineModel({ id: 'lab/hub', prefix: 'lab', precision: 'fp8', tokenizer: 'lab/words' })`;
  const hub = (name: string) => `${contained(name, 'lab/hub:1')}.model(${model})`;
  const project = await lab(
    slurm,
    `${hub('a')}.flags({ 'speculative-draft-model-path': 'lab/draft' }), ${hub('b')}.eval('gsm8k', { threshold: 0.5 })`,
    modules,
  );
  const first = await project.benchsmith(['prepare'], options);
  expect(first.exitCode, first.stderr + first.stdout).toBe(0);
  expect(first.stdout).toMatch(
    /^\d+ prepare-lab-\w+, for a, b.*: passed\n {2}Importing lab\/hub:1\n {2}The parser accepts/,
  );
  const once = await fetched();
  expect(once).toEqual(['hub lab/draft', 'hub lab/hub', 'hub lab/words', 'task gsm8k', 'uv lm-eval==0.4.13']);
  const record = await slurm.run('scontrol', ['--details', 'show', 'job', /^\d+/.exec(first.stdout)![0]]);
  expect(record).toMatch(/NumNodes=1 NumCPUs=8 .*OverSubscribe=OK/s);
  expect(record).not.toMatch(/gpu[:=]/);

  const sweep = await project.benchsmith(['submit', '--prepare', '--wait'], options);
  expect(sweep.exitCode, sweep.stderr).toBe(0);
  expect((await project.benchsmith(['logs', 'prepare-*'])).stdout).toContain('That was checked before.');
  for (const job of project.jobsIn(sweep.stdout))
    expect(job.read('job.log')).not.toMatch(/Importing|Downloading|Installing/);
  expect([...new Set(await fetched())]).toEqual(once);
  expect((await fetched()).filter((line) => !line.startsWith('task'))).toHaveLength(4);
  expect(await imports('lab/hub')).toBe('1');
  const collected = await project.benchsmith(['collect', 'runs']);
  expect(collected.stdout + collected.stderr).not.toContain('prepare-');
});

test('a bad flag or image stops only the jobs that have it, after submit has exited, and each says why', async () => {
  const project = await lab(
    slurm,
    [
      contained('good', 'lab/sound:1'),
      `${contained('flag', 'lab/sound:1')}.flags({ 'page-size': 32 })`,
      contained('image', 'lab/broken:1'),
    ].join(),
    modules,
  );
  // Nothing is imported until every job is in the queue.
  const enroot = `until [[ -e ${project.folder}/go ]]; do sleep 0.2; done
    [[ $* != *broken* ]] || export STAND_IN_IMPORT_FAILS=1; exec ${standInFolder}/bin/enroot "$@"`;
  const submitted = await project.benchsmith(['submit', '--prepare'], { ...instant, commands: { enroot } });
  expect(project.jobsIn(submitted.stdout), submitted.stderr).toHaveLength(3);
  await slurm.run('touch', [join(project.folder, 'go')]);
  await emptyQueue();
  const [good, flag, image] = await project.status('good', 'flag', 'image');
  expect(good.state).toBe('passed');
  expect(flag).toMatchObject({ state: 'cancelled' });
  expect(flag.detail).toContain(
    'sglang.launch_server refuses the agg command of flag: argument --page-size: invalid choice',
  );
  expect(image.detail).toMatch(/never started: its preparation.*Could not import the image lab\/broken:1/);
  const resumed = await project.benchsmith(['submit', '--resume', '--dry-run']);
  expect(resumed.stdout.match(/^(good|flag|image)/gm)).toEqual(['flag', 'image']);
});

test('an interrupted prepare leaves nothing, and the next installs Dynamo where a plain sbatch finds it', async () => {
  const index = `.jobEnv({ PIP_INDEX_URL: 'file:///index' }).mount('./index', '/index')`;
  const project = await lab(slurm, `${contained('dyn', 'lab/dyn:1')}${dynamo}${index}`, { 'setup.sh': 'true' });
  await Promise.all([writeIndex(join(project.folder, 'index'), ['9.0']), writeModel(project.folder)]);
  const images = join(project.folder, '.cache/images');
  const interrupted = await slurm.exec(
    'bash',
    [
      '-c',
      `"$@" & until compgen -G '.cache/images/*.part'; do kill -0 $! || exit 3; sleep 0.1; done; kill $!; wait $!`,
      '-',
      ...cli,
      'prepare',
    ],
    { cwd: project.folder, env: { STAND_IN_IMPORT_SECONDS: '600' } },
  );
  expect(interrupted.exitCode).toBe(1);
  await emptyQueue();
  expect(readdirSync(images)).toEqual([]);

  const { exitCode, stdout, stderr } = await project.benchsmith(['prepare']);
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toMatch(/Installing dynamo.*\n {2}Not checked: dyn \(agg\), since dynamo.sglang did not load here/);
  const job = await (await project.submit('dyn', { standIns: ['client'], commands: mockers })).wait();
  expect(job.state, job.output).toBe('COMPLETED');
  expect(job.output).not.toMatch(/Importing|Installing/);
  expect(job.read('logs/agg_w0.out')).toContain('Stand-in packages: 9.0');
});

test('what cannot be done without GPUs, or kept, is left to the GPU jobs and fails nothing', async () => {
  const model = `defineModel({ id: 'lab/own', prefix: 'lab', precision: 'fp8', path: './model', tokenizer: 'lab/words' })`;
  const project = await lab(
    slurm,
    `on().conc(1).name('dyn')${dynamo},
    on({ paths: { builds: './file/builds' }, passEnv: ['PYTHONPATH'] }).model(${model}).jobEnv({ HF_HUB_CACHE: '/dev/null/hub' })
      .conc(1).name('closed').eval('gsm8k', { threshold: 0.5 })`,
    { ...modules, 'setup.sh': 'echo "No GPU was found."; exit 9', file: '' },
  );
  const env = { PYTHONPATH: join(project.folder, 'modules') };
  const { exitCode, stdout, stderr } = await project.benchsmith(['prepare'], { ...options, env });
  expect(exitCode, stderr + stdout).toBe(0);
  expect(stdout).toMatch(/Not covered: dynamo, since the setup script fails here.*No GPU was found/);
  expect(stdout).toMatch(/Not checked: dyn \(agg\).*No GPU was found/);
  expect(stdout).toMatch(/Not covered: lm-eval-\S+, since \S+builds cannot be written/);
  expect(stdout).toMatch(/Not covered: lab\/words, since \S+ cannot be written/);
  expect(readdirSync(join(project.folder, '.cache/images/builds'))).toEqual([]);
});
