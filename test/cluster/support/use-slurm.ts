import { beforeAll, beforeEach } from 'vitest';
import { hasTool } from '../../support/requirements.js';
import { Slurm, type SlurmOptions } from './slurm.js';

/** A cluster for the tests of one file or `describe` block. Without the tools, they are skipped. */
export function useSlurm(options?: SlurmOptions): Slurm {
  const slurm = new Slurm();
  if (hasTool('Slurm and the rest of test/cluster/install-tools.sh', 'command -v slurmctld && command -v ruff')) {
    beforeAll(() => slurm.start(options).then(() => () => slurm.stop()));
  } else {
    beforeEach(({ skip }) => skip());
  }
  return slurm;
}
