/** The CPUs and memory that a job asks Slurm for. Scripts, recipes and checks all ask here. */
import { omit } from './flags/flag-set.js';
import type { Component } from './launch/launch.js';
import type { Allocation } from './schema/allocation.js';

type Options = Record<string, string>;

/** Slurm refuses two options of one set together. */
export const cpuOptions = ['cpus-per-task', 'cpus-per-gpu'];
export const memoryOptions = ['mem', 'mem-per-cpu', 'mem-per-gpu'];

export const namesAny = (options: object, names: readonly string[]): boolean => names.some((name) => name in options);

/** The GPUs on each node that raw directives ask for, if they ask for any. */
export function gpusAskedIn(options: Options, nodes: number): number | undefined {
  if ('gpus' in options) return Number(/\d+$/.exec(options.gpus)?.[0]) / nodes;
  const request = options['gpus-per-node'] ?? options.gres?.split(',').find((each) => each.includes('gpu'));
  return request === undefined ? undefined : Number(/(?:^|:)(\d+)$/.exec(request)?.[1] ?? 1);
}

/** Left to Slurm's defaults, a job that holds every GPU of a node could get one CPU. */
function wholeNode({ cluster, slurm }: Allocation, { nodes, gpusPerNode }: Component, given: Options): Options {
  const hasAllGpus = gpusPerNode > 0 && (gpusAskedIn(given, nodes) ?? gpusPerNode) >= gpusPerNode;
  const namesMemory = namesAny(given, memoryOptions);
  const namesShare = namesAny(given, cpuOptions) && namesMemory && given.mem !== '0';
  if (!hasAllGpus || !(cluster.slurm.exclusive ?? !namesShare)) return {};
  const implied: Options = { ...(!cluster.slurm.exclusive && { exclusive: '' }), ...(!namesMemory && { mem: '0' }) };
  return omit(implied, (name) => name in given || slurm.removedDirectives?.includes(name) === true);
}

/** One component's directives, besides those that fields of the profile stand for. `raw` is what a target adds later. */
export function directivesFor(allocation: Allocation, component: Component, raw: Options = {}): Options {
  const { cluster, slurm } = allocation;
  const hardware = component.hardware === undefined ? undefined : cluster.hardware[component.hardware];
  const given = { ...cluster.slurm.directives, ...hardware?.directives, ...slurm.directives };
  const all = { ...given, ...wholeNode(allocation, component, { ...given, ...raw }) };

  // A profile serves every engine, so its CPUs are a node's. Slurm would multiply them by the number of MPI ranks.
  const tasks = Number(all['ntasks-per-node'] ?? component.tasksPerNode);
  if (tasks === 1 || !('cpus-per-task' in all) || 'cpus-per-task' in slurm.directives) return all;
  if (hasWholeNodes(allocation, all)) return omit(all, (name) => name === 'cpus-per-task');
  return { ...all, 'cpus-per-task': String(Math.max(1, Math.floor(Number(all['cpus-per-task']) / tasks))) };
}

/** `--exclusive=user` only keeps other users out, and grants no CPUs. */
export const hasWholeNodes = ({ cluster }: Allocation, directives: Options): boolean =>
  'exclusive' in directives ? directives.exclusive === '' : cluster.slurm.exclusive === true;

/** Every GPU of a node, unless the job shares its nodes and asks for fewer. */
export function heldGpusPerNode(allocation: Allocation, component: Component): number {
  const directives = directivesFor(allocation, component);
  const asked = hasWholeNodes(allocation, directives) ? undefined : gpusAskedIn(directives, component.nodes);
  return Math.min(asked || Infinity, component.gpusPerNode);
}
