import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, beforeEach } from 'vitest';
import { parsePlan, planFile } from '../../../dsl/stored-plan.js';
import { apptainerOptions, writeImage } from '../../cluster/support/apptainer.js';
import { Project } from '../../cluster/support/project.js';
import { writeTinyModel } from '../../cluster/support/tiny-model.js';
import { toolsBin } from '../../cluster/support/tools.js';
import { useSlurm } from '../../cluster/support/use-slurm.js';
import { hasTool, repository } from '../../support/requirements.js';

const tools = dirname(toolsBin);
export const enginePython = join(tools, 'engines/bin/python3');

export const hasEngines = () =>
  hasTool('SGLang and vLLM (run test/cluster/install-tools.sh)', `test -x "${tools}/engines/bin/vllm"`);

/** A test cluster with what recipes/cpu-engines.ts expects of its site, and a copy of the committed generated/. */
export function useEngineSite() {
  const slurm = useSlurm({ nodes: 2 });
  const folder = join(realpathSync(tmpdir()), `benchsmith-engines-${process.pid}`);
  const plan = join(repository, 'generated', planFile);
  const project = new Project(slurm, folder, parsePlan(readFileSync(plan, 'utf8'), plan));

  if (!hasEngines()) beforeEach(({ skip }) => skip());
  else
    beforeAll(async () => {
      cpSync(join(repository, 'generated'), join(folder, 'generated'), { recursive: true });
      await writeTinyModel(folder);
      await execa(enginePython, [join(import.meta.dirname, 'tiny_models.py'), join(folder, '.cache/tiny')]);
      mkdirSync(slurm.path('/opt'));
      symlinkSync(join(tools, 'engines'), slurm.path('/opt/engines'));
      symlinkSync(tools, slurm.path('/opt/tools'));
      await writeImage(slurm.path('/opt'));
      return () => rmSync(folder, { recursive: true, force: true });
    });

  return { slurm, project, submit: (name: string) => project.submit(name, apptainerOptions(folder)) };
}
