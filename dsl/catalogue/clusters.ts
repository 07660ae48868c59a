/** InferenceX's Slurm clusters, from its runner list and launchers. `unsourced` marks what those do not say. */
import { type ClusterOptions, type ClusterProfile, defineCluster } from '../builder/profile.js';
import { range } from '../builder/ranges.js';
import { merge } from '../data.js';
import { dsv4OnMi355x } from './dsv4-mi355x.js';
import { local } from './local.js';

type Facts = Partial<ClusterOptions>;

const devices = (prefix: string, numbers: readonly number[], suffix = ''): string[] =>
  numbers.map((number) => `${prefix}${number}${suffix}`);
const firstOf = (count: number): number[] => range(1, count).map((number) => number - 1);

const nvidia: Facts = { slurm: { gpuRequest: 'gres' } };
const grace: Facts = {
  arch: 'aarch64',
  slurm: { account: 'benchmark', gpuRequest: 'gpus-per-node' },
  network: { rdmaDevices: devices('mlx5_', firstOf(4)) },
};
const amd: Facts = {
  slurm: {
    gpuRequest: 'gres',
    exclusive: true,
    directives: { 'cpus-per-task': '128', mem: '0' },
    srunOptions: { mem: '0', 'container-writable': '', 'container-remap-root': '' },
  },
  mounts: ['/dev/kfd', '/dev/dri'].map((device) => ({ host: device, container: device })),
};
const dsxe = { partition: 'batch_1', account: 'benchmark' };

/** `id` is InferenceX's name for the cluster, which starts with the GPU's. */
function factsOf(name: string, id: string, family: Facts, facts: Facts): ClusterOptions {
  const gpu = {
    type: id.replace(/-.*/, ''),
    vendor: family === amd ? 'amd' : 'nvidia',
    perNode: family === grace ? 4 : 8,
  } as const;
  return [family, facts].reduce<ClusterOptions>(merge, {
    name,
    runner: `cluster:${id}`,
    gpu,
    paths: { inferencex: './InferenceX' },
    unsourced: ['paths.project', 'paths.inferencex'],
  });
}

const site = (...given: Parameters<typeof factsOf>): ClusterProfile<undefined> => defineCluster(factsOf(...given));
const earlier = (id: string, family: Facts, dramMib: number, slurm: Facts['slurm']): ClusterProfile<undefined> =>
  site(id, id, family, { dramMib, slurm });

const mi355xNics = devices('rdma', firstOf(8));

export const clusters = {
  local,
  a100: site('a100', 'a100-cw', nvidia, {
    dramMib: 2_027_520,
    slurm: {
      partition: 'a100',
      account: 'cw-sup',
      gpuRequest: 'typed-gres',
      exclusive: true,
      segment: true,
      directives: { 'cpus-per-gpu': '16' },
    },
  }),
  h100: site('h100', 'h100-dsxe', nvidia, { dramMib: 1_915_904, slurm: { ...dsxe, segment: true } }),
  'h100-cw': site('h100-cw', 'h100-cw', nvidia, {
    dramMib: 1_998_848,
    slurm: { partition: 'h100', gpuRequest: 'typed-gres', segment: true },
  }),
  h200: site('h200', 'h200-dgxc', nvidia, {
    dramMib: 1_471_356,
    slurm: { partition: 'main', account: 'sa-shared' },
    network: { interface: 'eth0' },
  }),
  b200: site('b200', 'b200-nscale', nvidia, {
    dramMib: 2_047_536,
    slurm: { ...dsxe, exclusive: true, segment: true },
    network: { rdmaDevices: devices('mlx5_', [...firstOf(6), 10, 11]) },
  }),
  b300: site('b300', 'b300-dsxe', nvidia, {
    dramMib: 3_976_192,
    slurm: { ...dsxe, exclusive: true, segment: true, directives: { 'cpus-per-gpu': '24', mem: '0' } },
    network: {
      rdmaDevices: devices(
        'rdmap',
        [86, 101, 116, 131, 146, 161, 176, 191].flatMap((bus) => [bus, bus + 1]),
        's0',
      ),
    },
  }),
  gb200: site('gb200', 'gb200-nv', grace, { dramMib: 860_160, slurm: { partition: 'batch' } }),
  gb300: site('gb300', 'gb300-nv', grace, { dramMib: 920_000, slurm: { partition: 'batch_1,batch_3' } }),
  mi300x: site('mi300x', 'mi300x-amd', amd, { dramMib: 1_531_436, slurm: { partition: 'MI300X-UBUNTU' } }),
  mi325x: site('mi325x', 'mi325x-amd', amd, {
    dramMib: 2_305_165,
    slurm: { partition: 'MI325X-UBUNTU', directives: { 'cpus-per-task': '384' } },
  }),
  mi355x: defineCluster({
    ...factsOf('mi355x', 'mi355x-amds', amd, {
      dramMib: 3_079_397,
      slurm: { partition: 'compute' },
      network: { interface: 'eno0', rdmaDevices: mi355xNics },
      env: { IBDEVICES: mi355xNics.join(','), MORI_RDMA_TC: '104' },
      paths: {
        bareHubCache: '/it-share/hf-hub-cache',
        project: '/it-share/benchsmith',
        inferencex: '/it-share/InferenceX',
      },
    }),
    preset: dsv4OnMi355x,
  }),
  // In use until August 2026.
  'h100-dgxc': earlier('h100-dgxc', nvidia, 2_063_837, { partition: 'hpc-gpu-1' }),
  'h200-cw': earlier('h200-cw', nvidia, 1_998_848, { partition: 'h200', gpuRequest: 'typed-gres' }),
  'h200-nb': earlier('h200-nb', nvidia, 1_472_512, { partition: 'main' }),
  'b200-dgxc': earlier('b200-dgxc', nvidia, 3_095_781, { partition: 'gpu-2' }),
  'b300-nv': earlier('b300-nv', nvidia, 2_964_436, { partition: 'batch_1' }),
  'mi300x-amds': earlier('mi300x-amds', amd, 2_321_924, { partition: 'compute' }),
  'mi325x-amds': earlier('mi325x-amds', amd, 3_091_589, { partition: 'compute' }),
};

export type ClusterName = keyof typeof clusters;
