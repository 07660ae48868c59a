import { join } from 'node:path';
import type { ClusterOptions } from '../../dsl/builder/profile.js';
import { Problem } from '../../dsl/problem.js';
import { architectureOf, clusterName, hasRuntime, type Partition, partitions } from './site-survey.js';

export const exampleProfile: ClusterOptions = {
  name: 'my-cluster',
  gpu: { type: 'h100', vendor: 'nvidia', perNode: 8 },
  slurm: { timeLimit: '02:00:00' },
  containers: 'pyxis',
  paths: { project: '~/benchsmith' },
  unsourced: ['gpu', 'paths.project'],
};

function choose(wanted: string | undefined): Partition {
  const all = partitions();
  const withGpus = all.filter(({ gpu }) => gpu);
  const likely = withGpus.length > 0 ? withGpus : all;
  const chosen =
    wanted === undefined
      ? (likely.find(({ isDefault }) => isDefault) ?? likely[0])
      : all.find(({ name }) => name === wanted);
  if (chosen) return chosen;
  throw new Problem(
    'unknown-partition',
    `Slurm has no such partition. It lists: ${all.map(({ name }) => name).join(', ') || 'none'}.`,
  );
}

/** A profile of the cluster whose login node this is. What Slurm does not say is marked as unsourced. */
export function draftProfile(project: string, wanted?: string): ClusterOptions {
  const partition = choose(wanted);
  const { gpu, dramMib } = partition;
  const type = gpu?.type?.toLowerCase().replace(/^(nvidia|amd)[_-]/, '') ?? 'gpu';
  const arch = architectureOf(partition);
  return {
    name:
      clusterName()
        ?.replace(/[^\w.+-]/g, '-')
        .replace(/^[^A-Za-z0-9]+/, '') || exampleProfile.name,
    gpu: gpu && { type, vendor: /mi\d{3}/.test(type) ? 'amd' : 'nvidia', perNode: gpu.perNode },
    arch: arch === 'aarch64' ? arch : 'x86_64',
    dramMib,
    slurm: {
      partition: partition.name,
      timeLimit: '02:00:00',
      gpuRequest: gpu ? 'gres' : 'none',
      exclusive: true,
      directives: { mem: '0' },
    },
    containers: (['pyxis', 'apptainer'] as const).find((runtime) => hasRuntime[runtime]()) ?? 'none',
    paths: { project, hubCache: join(project, '.cache/huggingface') },
    unsourced: [...(gpu && !gpu.type ? ['gpu.type', 'gpu.vendor'] : []), ...(arch ? [] : ['arch'])],
  };
}
