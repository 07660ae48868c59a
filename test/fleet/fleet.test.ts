import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { importRecipes } from '../../importer/import.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { furnish } from '../cluster/support/furnish.js';
import { Project } from '../cluster/support/project.js';
import { Slurm } from '../cluster/support/slurm.js';
import { hasCluster } from '../cluster/support/use-slurm.js';
import { repository } from '../support/requirements.js';
import { chosen, type Sized, sized } from './kinds.js';
import { migrate, standIns, stock } from './site.js';

const fleets = [
  { title: 'the sample recipes', root: join(repository, 'test/corpus/fixtures'), masters: ['master.yaml'] },
];

for (const { title, root, masters } of fleets) {
  describe.runIf(root && hasCluster())(title, () => {
    const slurm = new Slurm();
    let project: Project;
    let jobs: Sized[];
    const scriptOf = ({ cluster, name }: Allocation) =>
      join(project.folder, 'generated', cluster.name, `${name}.sbatch`);

    beforeAll(async () => {
      const folder = realpathSync(mkdtempSync(join(tmpdir(), 'benchsmith-fleet-')));
      const master = masters.map((file) => join(root!, file));
      project = new Project(slurm, folder, await migrate(folder, join(root!, 'recipes'), master));
      jobs = project.allocations.filter((each) => existsSync(scriptOf(each))).map(sized);
      await Promise.all([
        slurm.start({ nodes: Math.max(...jobs.map(({ nodes }) => nodes)) }),
        stock(folder, project.allocations),
      ]);
      await furnish(slurm, project.allocations, folder);
    });

    afterAll(async () => {
      await slurm.stop();
      if (project) rmSync(project.folder, { recursive: true, force: true });
    });

    test('every benchmark that a master names has a script, as have 98% of all', async () => {
      const master = masters.map((file) => join(root!, file));
      const { benchmarks } = await importRecipes([join(root!, 'recipes')], { master });
      const scripted = new Set(jobs.map(({ allocation }) => allocation.benchmark));
      const lacking = benchmarks.filter(({ name }) => !scripted.has(name));
      expect(lacking.filter(({ source }) => source.entry).map(({ name }) => name)).toEqual([]);
      expect(lacking.length / benchmarks.length).toBeLessThanOrEqual(0.02);
    });

    test('Slurm accepts every script', async () => {
      const each = 'for script; do said=$(sbatch --test-only "$script" 2>&1) && echo ok || echo "$script: $said"; done';
      const scripts = jobs.map(({ allocation }) => scriptOf(allocation));
      const said = await slurm.run('bash', ['-c', each, 'bash', ...scripts], { cwd: project.folder });
      expect(said.split('\n')).toEqual(scripts.map(() => 'ok'));
    });

    test('the smallest job of each kind, and the largest job, end green', async () => {
      const ran = await pLimit(3).map(chosen(jobs), async ([kind, { name }]) => {
        const job = await (await project.submit(name, standIns)).wait();
        expect.soft(job.state, `${kind}: ${job.output}`).toBe('COMPLETED');
        return `${job.state} ${kind}: ${name}`;
      });
      console.log(ran.join('\n'));
      expect(await slurm.leftovers()).toEqual([]);
    });
  });
}
