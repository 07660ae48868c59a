/**
 * Does what a team that migrates would do: imports its recipes, fills in the site file, generates and submits.
 *
 * The routers, Dynamo's frontend, etcd, NATS, nginx, pip and git are real. site.ts sets up the rest:
 * - An engine is Dynamo's mocker under Dynamo, and the stand-in engine elsewhere.
 * - The Dynamo that a recipe asks for is a tiny package. It is installed, but the tools' own Dynamo serves.
 * - Weights are a tokenizer and a config, images are only names, and setup scripts print a line.
 * - The clients, lm-eval, mooncake_master, nvidia-smi and numactl are stand-ins.
 *
 * So this shows that the scripts install, start, connect and finish, but not that an engine takes their flags.
 */
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { describeCauses } from '../../cli/causes.js';
import { noCache } from '../../cli/generate/cache.js';
import { isWorthSaying } from '../../cli/generate/generate.js';
import { shellcheck } from '../../cli/generate/shellcheck.js';
import { findShellCheck } from '../../cli/generate/shellcheck-binary.js';
import { isError } from '../../dsl/diagnostic.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { furnish } from '../cluster/support/furnish.js';
import { Project } from '../cluster/support/project.js';
import { Slurm } from '../cluster/support/slurm.js';
import { hasCluster } from '../cluster/support/use-slurm.js';
import { referenceData, repository } from '../support/requirements.js';
import { chosen, type Sized, sized } from './kinds.js';
import { migrate, standIns, stock } from './site.js';

const fleets = [
  { title: 'the sample recipes', root: join(repository, 'test/corpus/fixtures'), masters: ['master.yaml'] },
  {
    title: "InferenceX's fleet",
    root: referenceData('inferencex'),
    masters: ['configs/nvidia-master.yaml', 'configs/amd-master.yaml'],
  },
];

for (const { title, root, masters } of fleets) {
  describe.runIf(root && hasCluster())(title, { concurrent: true }, () => {
    const slurm = new Slurm();
    let project: Project;
    let jobs: Sized[];
    let migrated: Awaited<ReturnType<typeof migrate>>;
    const scriptOf = ({ cluster, name }: Allocation) =>
      join(project.folder, 'generated', cluster.name, `${name}.sbatch`);

    beforeAll(async () => {
      const folder = realpathSync(mkdtempSync(join(tmpdir(), 'benchsmith-fleet-')));
      const master = masters.map((file) => join(root!, file));
      migrated = await migrate(folder, join(root!, 'recipes'), master);
      project = new Project(slurm, folder, migrated.plan.allocations);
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

    test.sequential('every benchmark that a master names has a script, as have 98% of all', ({ expect }) => {
      const { benchmarks } = migrated;
      const scripted = new Set(jobs.map(({ allocation }) => allocation.benchmark));
      const lacking = benchmarks.filter(({ name }) => !scripted.has(name));
      expect(lacking.filter(({ source }) => source.entry).map(({ name }) => name)).toEqual([]);
      expect(lacking.length / benchmarks.length).toBeLessThanOrEqual(0.02);
    });

    test.sequential('generate finds no error, and says the rest in under 100 lines', ({ expect }) => {
      const { diagnostics } = migrated.plan;
      expect(describeCauses(diagnostics.filter(isError))).toEqual([]);
      expect(describeCauses(diagnostics.filter(isWorthSaying)).join('\n').split('\n').length).toBeLessThan(100);
    });

    test.sequential('ShellCheck passes a script of each kind', async ({ expect }) => {
      const files = [...chosen(jobs).values()].flatMap(({ name }) => migrated.plan.files.get(name)!);
      expect(await shellcheck(findShellCheck()!, files, noCache)).toEqual([]);
    });

    test.sequential('Slurm accepts every script', async ({ expect }) => {
      const each = 'for script; do said=$(sbatch --test-only "$script" 2>&1) && echo ok || echo "$script: $said"; done';
      const scripts = jobs.map(({ allocation }) => scriptOf(allocation));
      const said = await slurm.run('bash', ['-c', each, 'bash', ...scripts], { cwd: project.folder });
      expect(said.split('\n')).toEqual(scripts.map(() => 'ok'));
    });

    test.sequential('the smallest job of each kind, and the largest job, end green', async ({ expect }) => {
      const ran = await pLimit(6).map(chosen(jobs), async ([kind, { name }]) => {
        const job = await (await project.submit(name, standIns)).wait();
        expect.soft(job.state, `${kind}: ${job.output}`).toBe('COMPLETED');
        return `${job.state} ${kind}: ${name}`;
      });
      console.log([`Of ${jobs.length} scripts:`, ...ran].join('\n'));
      expect(await slurm.leftovers()).toEqual([]);
    });
  });
}
