import { beforeAll, beforeEach } from 'vitest';
import { hasTool } from '../../support/requirements.js';
import { Slurm } from './slurm.js';
import type { SlurmOptions } from './slurm-config.js';

const probe = '((EUID == 0)) && command -v slurmctld && command -v vllm-router';

export const hasCluster = () =>
  hasTool('the test cluster (run test/cluster/install-tools.sh, and test as root)', probe);

/** A cluster for the tests of one file or `describe` block. Without root and the tools, they are skipped. */
export function useSlurm(options?: SlurmOptions): Slurm {
  const slurm = new Slurm();
  if (hasCluster()) {
    beforeAll(() => slurm.start(options).then(() => () => slurm.stop()));
  } else {
    beforeEach(({ skip }) => skip());
  }
  return slurm;
}
