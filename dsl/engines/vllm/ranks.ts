import { dynamoOf } from '../../frontends/dynamo/release.js';
import type { Options } from '../../launch/argv.js';
import type { Job } from '../../launch/job.js';
import type { PlacedWorker } from '../../launch/placement.js';
import { address, embed } from '../../launch/text.js';
import { Unsupported } from '../../problem.js';
import type { Role } from '../../schema/deployment.js';
import { flagSet } from './flags.js';
import { read } from './read.js';

const defaultMasterPort = 29501;

/** How one worker's processes find each other. */
export interface Ranks {
  /** What each process gets, where that is not all of the worker's GPUs on a node. */
  readonly shares?: readonly PlacedWorker['shares'][number][];
  /** Set when each process runs whole data-parallel replicas, and serves them itself. */
  readonly replicasPerNode?: number;
  readonly rpcPort?: number;
  /** Where the ranks gather, if they follow a leader on another node. */
  readonly masterPort?: number;
  flags(rank: number): Options;
}

/** The data-parallel replicas whose scheduler runs on the worker's node of this rank. */
export function replicasAt(worker: PlacedWorker, role: Role, rank: number): number[] {
  const { layout, worldSize } = read(role);
  const nodeOf = (replica: number): number =>
    Math.floor((replica * worldSize) / layout.dp / Math.max(worker.shares[0].gpus.length, 1));
  return Array.from({ length: layout.dp }, (_, replica) => replica).filter((replica) => nodeOf(replica) === rank);
}

/** srtctl's older way, in which each GPU has a replica with a server of its own. */
function rankPerGpu(worker: PlacedWorker, role: Role, job: Job): Ranks {
  const { layout, worldSize } = read(role);
  if (worldSize !== layout.dp || !dynamoOf(job))
    throw new Unsupported('dp_launch_mode per_gpu needs Dynamo, and one GPU for each replica. Use per_node.');
  const [{ node: leader }] = worker.shares;
  const rpcPort = job.ports.take('dpRpc', leader);
  const coordinator = { 'data-parallel-address': embed(address(leader)), 'data-parallel-rpc-port': rpcPort };
  return {
    shares: worker.shares.flatMap(({ node, gpus }) => gpus.map((gpu) => ({ node, gpus: [gpu] }))),
    replicasPerNode: 1,
    rpcPort,
    flags: (rank) => ({ 'data-parallel-rank': rank, ...coordinator }),
  };
}

export function ranksOf(worker: PlacedWorker, role: Role, job: Job): Ranks {
  const { layout, worldSize } = read(role);
  const [leader] = worker.shares;
  const nodes = worker.shares.length;
  const leaderAddress = embed(address(leader.node));
  const followLeader = (rank: number): Options =>
    nodes === 1 ? {} : { 'master-addr': leaderAddress, nnodes: nodes, 'node-rank': rank, headless: rank > 0 };
  const masterPort = nodes === 1 ? undefined : (flagSet(role.flags).number('master-port') ?? defaultMasterPort);
  if (layout.dp === 1 || job.direct) return { masterPort, flags: followLeader };

  if (job.allocation.deployment.engineOptions.dp_launch_mode === 'per_gpu') return rankPerGpu(worker, role, job);
  const replicasPerNode = leader.gpus.length / (worldSize / layout.dp);
  if (replicasPerNode < 1) {
    const rpcPort = flagSet(role.flags).number('data-parallel-rpc-port') ?? job.ports.take('dpRpc', leader.node);
    const coordinator = { 'data-parallel-address': leaderAddress, 'data-parallel-rpc-port': rpcPort };
    return { rpcPort, masterPort, flags: (rank) => ({ ...followLeader(rank), ...coordinator }) };
  }
  if (!Number.isInteger(replicasPerNode))
    throw new Unsupported(`${role.name}'s data-parallel replicas do not divide a node's ${leader.gpus.length} GPUs.`);
  const rpcPort = job.ports.take('dpRpc', leader.node);
  if (nodes === 1 && !dynamoOf(job)) return { replicasPerNode, flags: () => ({}) };
  return {
    replicasPerNode,
    rpcPort,
    flags: (rank) => ({
      'data-parallel-size-local': replicasPerNode,
      'data-parallel-start-rank': rank * replicasPerNode,
      'data-parallel-address': leaderAddress,
      'data-parallel-rpc-port': rpcPort,
      'data-parallel-hybrid-lb': true,
    }),
  };
}
