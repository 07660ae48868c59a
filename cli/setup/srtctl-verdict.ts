import type { Cluster } from '../../dsl/schema/cluster.js';
import { outputOf } from './site-survey.js';

/** Whether the site's srtctl reads the recipes that its profile gets. */
export function srtctlVerdict({ srtLayout }: Pick<Cluster, 'srtLayout'>): {
  what: string;
  found: boolean;
  remedy: string;
} {
  if (outputOf('srtctl', '--help') === undefined)
    return {
      what: 'srtctl',
      found: false,
      remedy: 'Install srt-slurm to run the recipes; the sbatch scripts need none.',
    };
  // 1.x has no such flag, and a later checkout without its tags says 0.0.0.
  const version = /\d+\.\d+\S*/.exec(outputOf('srtctl', '--version') ?? '')?.[0] ?? '1.x';
  const reads = version.startsWith('1.') ? 'legacy' : 'schema2';
  const wanted = srtLayout === 'legacy' ? '1.x' : '2.x';
  return {
    what: `srtctl ${wanted}`,
    found: reads === srtLayout,
    remedy: `This one is ${version}. Set srtLayout to '${reads}', or install srt-slurm ${wanted}.`,
  };
}
