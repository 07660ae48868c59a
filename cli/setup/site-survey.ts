/** What a login node can tell about its cluster. */
import { execaSync } from 'execa';
import { groupBy } from '../../dsl/data.js';
import { Problem } from '../../dsl/problem.js';
import type { Cluster } from '../../dsl/schema/cluster.js';

export interface Partition {
  readonly name: string;
  readonly isDefault: boolean;
  readonly dramMib: number;
  /** The type is there only where Slurm's GRES names one. */
  readonly gpu?: { readonly type?: string; readonly perNode: number };
  readonly firstNode: string;
}

const run = execaSync({ reject: false, timeout: 30_000 });

/** A command's output, or undefined if it is missing or fails. */
export function outputOf(command: string, ...args: string[]): string | undefined {
  const { failed, stdout } = run(command, args);
  return failed ? undefined : stdout;
}

/** Reads `sinfo --Node` in the format that `partitions` asks for. Each partition is described by its first node. */
export function parsePartitions(listing: string): Partition[] {
  const lines = listing.split('\n').filter((line) => line.includes('|'));
  const nodes = lines.map((line): Partition => {
    const [partition = '', firstNode = '', dramMib, gres = ''] = line.trim().split('|');
    const name = partition.replace(/\*$/, '');
    const [, type, count] = /(?:^|,)gpu:(?:([^:,(]+):)?(\d+)/.exec(gres) ?? [];
    const gpu = count ? { type, perNode: Number(count) } : undefined;
    return { name, isDefault: name !== partition, dramMib: Number(dramMib), gpu, firstNode };
  });
  return [...groupBy(nodes, ({ name }) => name).values()].map(([first]) => first);
}

export function partitions(): Partition[] {
  const { failed, stdout, stderr, code } = run('sinfo', ['--noheader', '--Node', '--format=%P|%N|%m|%G']);
  if (!failed) return parsePartitions(stdout);
  const cause =
    code === 'ENOENT' ? 'sinfo is not installed here.' : `sinfo failed: ${stderr.trim() || 'it gave no answer'}.`;
  throw new Problem('no-slurm', `${cause} Run this on a login node of the cluster.`);
}

export function architectureOf({ firstNode }: Partition): string | undefined {
  return /\bArch=(\S+)/.exec(outputOf('scontrol', 'show', 'node', firstNode) ?? '')?.[1];
}

export function clusterName(): string | undefined {
  return /^ClusterName\s*=\s*(\S+)/m.exec(outputOf('scontrol', 'show', 'config') ?? '')?.[1];
}

export const hasRuntime: Record<Cluster['containers'], () => boolean> = {
  pyxis: () => outputOf('srun', '--help')?.includes('--container-image') ?? false,
  apptainer: () => outputOf('apptainer', '--version') !== undefined,
  none: () => true,
};
