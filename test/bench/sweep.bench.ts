import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { filesOf } from '../../cli/generate/generate.js';
import { loadPlan } from '../../cli/generate/load-plan.js';
import { writeOutput } from '../../cli/generate/write-output.js';
import { estimatesFor } from '../../cli/jobs/saving/estimates.js';
import { sum } from '../../dsl/data.js';
import { commands, modules } from '../cluster/support/fetching.js';
import { furnish } from '../cluster/support/furnish.js';
import { until } from '../cluster/support/job.js';
import { Project } from '../cluster/support/project.js';
import { Slurm } from '../cluster/support/slurm.js';
import type { Behaviour } from '../cluster/support/stand-ins.js';
import { writeFiles } from '../support/sandbox.js';
import type { Measurement } from './measurement.js';

const jobCount = 20;
const recipe = `import { cluster, defineCluster, defineModel, tp8 } from 'benchsmith';
const lab = defineCluster({
  name: 'lab',
  gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 },
  containers: 'pyxis',
  mounts: [{ host: './modules', container: '/modules' }],
  paths: { inferencex: './inferencex', images: './.cache/images' },
});
const base = cluster(lab).model(defineModel({ id: 'lab/model', prefix: 'lab', precision: 'fp8' }))
  .engine('sglang').image('lab/engine:1').jobEnv({ PYTHONPATH: '/modules' }).agg(tp8).conc([1, 2, 4]);
export default Array.from({ length: ${jobCount} }, (_, at) => base.name('job-' + at).fixedSeq(100 + at, 10));`;

const sound: Behaviour[] = [
  { on: 'engine', loadSeconds: 3 },
  { on: 'client', seconds: 1.5 },
];
const broken: Behaviour[] = [...sound, { on: 'engine', exitCode: 1 }];

async function newProject(slurm: Slurm, folder: string): Promise<Project> {
  writeFiles(folder, { 'recipes/sweep.ts': recipe, ...modules });
  const options = { recipes: join(folder, 'recipes'), out: join(folder, 'generated') };
  const plan = await loadPlan({ ...options, types: false });
  await writeOutput(options.out, filesOf(plan, options));
  await furnish(slurm, plan.allocations, folder);
  return new Project(slurm, folder, plan.allocations);
}

async function run(project: Project, args: string[], behaviour: Behaviour[]): Promise<string> {
  const { stdout, stderr } = await project.benchsmith(args, { standIns: ['engine', 'client'], commands, behaviour });
  if (!stdout) throw new Error(stderr);
  return stdout;
}

/** How many images and repositories the stand-ins have been asked for. */
function fetches(slurm: Slurm): number {
  const lists = ['imports', 'fetched'].map((name) => slurm.path(`/stand-ins/${name}`)).filter(existsSync);
  return sum(lists.map((file) => readFileSync(file, 'utf8').split('\n').length - 1));
}

/** `submit` has exited long before the end. Times are Slurm's own, in whole seconds. */
async function sweep(slurm: Slurm, project: Project, flags: string[], behaviour: Behaviour[]) {
  const before = fetches(slurm);
  const ids = [...(await run(project, ['submit', ...flags], behaviour)).matchAll(/runs\/(\d+)-/g)].map(([, id]) => id);
  await until(async () => (await slurm.run('squeue', ['--noheader'])) === '', 1000);
  const args = ['--noheader', '--states=all', '--sort=i', `--jobs=${ids.join()}`, '--format=%T %V %S %e %N'];
  const listed = await slurm.run('squeue', args, { env: { SLURM_TIME_FORMAT: '%s' } });
  const jobs = listed.split('\n').map((line) => {
    const [state, submitted, start, end, node] = line.split(' ');
    return { state, submitted: Number(submitted), end: Number(end), held: node ? Number(end) - Number(start) : 0 };
  });
  const passed = jobs.filter(({ state }) => state === 'COMPLETED').length;
  if (passed !== (behaviour === sound ? jobCount : 0)) throw new Error(`The sweep did not go as paced:\n${listed}`);
  return {
    held: sum(jobs.map(({ held }) => held)),
    wall: Math.max(...jobs.map(({ end }) => end)) - jobs[0]!.submitted,
    firstHeld: jobs[0]!.held,
    fetched: fetches(slurm) - before,
  };
}

export default async function (): Promise<Measurement[]> {
  const root = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  const slurm = await new Slurm().start({ nodes: 4 });
  const fresh = (name: string) => newProject(slurm, join(root, name));
  try {
    const plainBroken = await sweep(slurm, await fresh('plain-broken'), [], broken);
    const canaryBroken = await sweep(slurm, await fresh('canary-broken'), ['--canary'], broken);
    const canary = await sweep(slurm, await fresh('canary'), ['--canary'], sound);
    const project = await fresh('plain');
    const plain = await sweep(slurm, project, [], sound);

    const estimates = [...estimatesFor(project.allocations, join(project.folder, 'generated')).values()];
    rmSync(join(project.folder, '.cache'), { recursive: true });
    const unprepared = fetches(slurm);
    await run(project, ['prepare'], sound);
    const byPrepare = fetches(slurm) - unprepared;
    const prepared = await sweep(slurm, project, [], sound);
    const expected = sum(estimates.map(({ seconds }) => seconds));
    return [
      { name: 'broken image: nodes held by plain submit', value: plainBroken.held, unit: 'node-s' },
      {
        name: 'broken image: nodes held with --canary',
        value: canaryBroken.held,
        unit: 'node-s',
        atMost: plainBroken.held / 10,
      },
      { name: 'all sound: the sweep with plain submit', value: plain.wall, unit: 's' },
      {
        name: "all sound: what --canary adds, against the canary's time",
        value: canary.wall - plain.wall,
        unit: 's',
        atMost: canary.firstHeld,
      },
      { name: 'imports and downloads by GPU jobs, without prepare', value: plain.fetched, unit: '' },
      { name: 'imports and downloads by prepare', value: byPrepare, unit: '', atLeast: plain.fetched },
      { name: 'imports and downloads by GPU jobs, after prepare', value: prepared.fetched, unit: '', atMost: 0 },
      { name: 'job time spent by the second sweep', value: prepared.held, unit: 's' },
      {
        name: 'error of its estimate from the first',
        value: 100 * Math.abs(expected / prepared.held - 1),
        unit: '%',
        atMost: 20,
      },
    ];
  } finally {
    await slurm.stop();
    rmSync(root, { recursive: true, force: true });
  }
}
