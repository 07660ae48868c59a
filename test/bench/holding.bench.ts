import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parsePlan, planFile } from '../../dsl/stored-plan.js';
import { furnish } from '../cluster/support/furnish.js';
import { Job } from '../cluster/support/job.js';
import { Project } from '../cluster/support/project.js';
import { Slurm } from '../cluster/support/slurm.js';
import { type Measurement, median } from './measurement.js';

const recipe = `
import { cluster, defineCluster, defineModel, tp8 } from 'benchsmith';
const lab = defineCluster({
  name: 'lab',
  gpu: { type: 'h200', vendor: 'nvidia', perNode: 8 },
  paths: { inferencex: './inferencex', project: '/elsewhere' },
});
const model = defineModel({ id: 'lab/model', prefix: 'lab', precision: 'fp8', path: './model' });
const base = cluster(lab).model(model).engine('sglang').image('lab/engine:1').disagg({ prefill: tp8, decode: tp8 });
export default [base.name('long').fixedSeq(900, 10).conc(1), base.name('short').fixedSeq(100, 10).conc(1)];
`;

export default async function (): Promise<Measurement[]> {
  const folder = mkdtempSync(join(tmpdir(), 'benchsmith-'));
  mkdirSync(join(folder, 'recipes'));
  writeFileSync(join(folder, 'recipes/lab.ts'), recipe);
  const slurm = await new Slurm().start({ nodes: 2 });
  const benchsmith = async (...args: string[]) => {
    const result = await new Project(slurm, folder, []).benchsmith(args, { standIns: ['engine', 'router', 'client'] });
    if (result.failed) throw new Error(result.stderr);
    return result;
  };
  try {
    await benchsmith('generate');
    const plan = join(folder, 'generated', planFile);
    await furnish(slurm, parsePlan(readFileSync(plan, 'utf8'), plan), folder);
    const job = new Job(
      slurm,
      /--on (\d+)/.exec((await benchsmith('serve', 'long')).stderr)![1]!,
      join(folder, 'runs'),
    );
    const toClient: number[] = [];
    for (let run = 0; run < 5; run++) {
      const typed = Date.now() / 1000;
      // On wider servers than its own, which is the slower way.
      await benchsmith('run', 'short', '--on', job.id);
      toClient.push(job.records.findLast(({ kind }) => kind === 'client')!.time - typed);
    }
    return [{ name: 'run --on, to its load generator starting', value: median(toClient), unit: 's', atMost: 2 }];
  } finally {
    await slurm.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
