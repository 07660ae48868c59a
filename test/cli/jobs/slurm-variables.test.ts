import { afterEach, expect, test, vi } from 'vitest';
import { slurmVariablesFor } from '../../../cli/jobs/slurm-variables.js';
import { allocationOf } from '../../support/deployments.js';
import { oneNode } from '../../support/lab.js';

afterEach(() => void vi.unstubAllEnvs());

test("a step's variable that passEnv names is kept, and one that would beat a directive is not", () => {
  const forSteps = ['SLURM_PMIX_TIMEOUT', 'SRUN_ERROR'];
  const forSbatch = ['SBATCH_TIMELIMIT', 'SLURM_PARTITION'];
  const names = [...forSteps, ...forSbatch, 'SLURM_LABELIO'];
  for (const name of names) vi.stubEnv(name, '1');
  const benchmark = oneNode({ passEnv: [...forSteps, ...forSbatch], slurm: { partition: 'main' } });
  const { dropped } = slurmVariablesFor(allocationOf(benchmark));
  expect(names.filter((name) => dropped.includes(name))).toEqual([...forSbatch, 'SLURM_LABELIO']);
});
