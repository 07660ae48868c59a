import { siteBlanks } from '../../dsl/checks/site.js';
import type { Launch } from '../../dsl/launch/launch.js';
import { inputPath } from '../../dsl/launch/paths.js';
import { gpuOf } from '../../dsl/launch/placement.js';
import { hostPath } from '../../dsl/launch/text.js';
import type { Allocation } from '../../dsl/schema/allocation.js';
import { withRepeats } from './repeat.js';
import { call, option, words } from './shell.js';

const unique = <T>(values: readonly T[]): T[] => [...new Set(values)];

/** Each request in flight holds a socket to the frontend and one to each role. */
export const openFilesFor = ({ stages }: Allocation): number =>
  3 * Math.max(0, ...stages.flatMap(({ conc }) => conc)) + 1024;

/** A load that says nothing for 40 minutes survives. */
const defaultLoadStallSeconds = 2700;

export function beginJob(allocation: Allocation): string {
  const { name, cluster, deployment, slurm } = allocation;
  const srunOptions = Object.entries({ ...cluster.slurm.srunOptions, ...slurm.srunOptions });
  const { setupScript = '' } = deployment;
  return call(
    'begin_job "${script}"',
    words('--name', name),
    words('--runs', hostPath(cluster.paths.runs)),
    words('--containers', cluster.containers),
    words('--ready-seconds', slurm.readySeconds),
    words('--load-stall-seconds', slurm.loadStallSeconds ?? defaultLoadStallSeconds),
    words('--open-files', openFilesFor(allocation)),
    ...srunOptions.map(([key, value]) => words('--srun', value === '' ? `--${key}` : `--${key}=${value}`)),
    ...deployment.secrets.map((secret) => words('--secret', secret)),
    ...(cluster.passEnv ?? []).map((variable) => words('--pass', variable)),
    ...(/^\.?\//.test(setupScript) ? [words('--input', inputPath(allocation, setupScript))] : []),
  );
}

/** Plain sbatch asks no check, so a job that its site is not ready for ends itself. */
export function blankLines(allocation: Allocation): string[] {
  const [first] = siteBlanks(allocation);
  return first ? [words('fail', `${first.message} Then generate again.`)] : [];
}

export function containerLines({ cluster }: Allocation, launch: Launch): string[] {
  if (cluster.containers === 'none') return [];
  const users = [...launch.groups, { name: 'client', image: launch.client.image }];
  const images = unique(users.flatMap(({ image }) => image ?? []));
  const vendor = cluster.containers === 'apptainer' ? option('--gpu', cluster.gpu?.vendor) : [];
  return [
    [words('keep_images', hostPath(cluster.paths.images), '--arch', cluster.arch), ...vendor].join(' '),
    ...images.map((image) =>
      words('image', hostPath(image), ...users.filter((user) => user.image === image).map((user) => user.name)),
    ),
    ...launch.mounts.map((mount) => words('add_mount', mount.host, mount.container, ...(mount.readOnly ? ['ro'] : []))),
  ];
}

/** What each node must have, and the check of all of them. */
export function nodeLines(allocation: Allocation, launch: Launch): string[] {
  const { cluster, stages } = allocation;
  const processes = launch.phases.flatMap((phase) => phase.processes);
  const workerNodes = unique(processes.flatMap(({ role, nodes }) => (role ? nodes.map(({ node }) => node) : [])));
  const count = launch.components.reduce((sum, component) => sum + component.nodes, 0);
  const commands = Array.from({ length: count }, (_, index) => {
    const here = processes.filter(({ nodes }) => nodes.some(({ node }) => node === index));
    const groups = unique([...here.map(({ group }) => group), ...(launch.client.node === index ? ['client'] : [])]);
    const ports = here.flatMap(({ nodes, ports }) => (nodes[0]?.node === index ? ports : []));
    const worker = workerNodes.includes(index) ? ['--worker'] : [];
    const gpus = unique(here.flatMap(({ nodes }) => nodes.flatMap(({ node, gpus }) => (node === index ? gpus : []))));
    const needs = [...option('--runs', groups.join(',')), ...option('--ports', unique(ports).join(',')), ...worker];
    const role = allocation.deployment.roles.find(({ name }) => here.some((process) => process.role === name));
    const vendor = role && gpuOf(cluster, role)?.vendor;
    const idle = vendor && cluster.requireIdleGpus !== false ? [`--idle ${vendor}:${gpus.join(',')}`] : [];
    const owned = gpus.length > 0 ? [`--gpus ${gpus.length}`, ...idle] : [];
    return { lines: [[`node ${index}`, ...needs, ...owned].join(' ')], kind: [...groups, ...owned].join() };
  });
  // In a container, a trace file is a mount, and those are checked already.
  const traces = (cluster.containers === 'none' ? stages : [])
    .flatMap((stage) => (stage.kind === 'agentic' && 'file' in stage.traces ? stage.traces.file : []))
    .map((file) => words('need', launch.client.node, 'path', inputPath(allocation, file)));
  const check = [
    'check_nodes',
    ...option('--interface', cluster.network.interface),
    ...option('--rdma', workerNodes.length > 1 ? cluster.network.rdmaDevices.join(',') : undefined),
    ...option('--offload', launch.components.length === 1 ? allocation.deployment.offload?.dramGb : undefined),
    ...option('--weights', launch.model && 'path' in launch.model ? launch.model.path : undefined),
  ];
  return [
    ...withRepeats(commands),
    ...traces,
    check.join(' '),
    ...(cluster.containers === 'none' ? [] : ['import_images']),
  ];
}
