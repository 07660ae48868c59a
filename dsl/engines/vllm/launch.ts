import { dynamoOf } from '../../frontends/dynamo/release.js';
import { flagLines, sortedLines } from '../../launch/argv.js';
import type { Job, RoleLaunch, WorkerStep } from '../../launch/job.js';
import type { PlacedWorker } from '../../launch/placement.js';
import { portsFrom } from '../../launch/ports.js';
import { address, embed, host, logs, text } from '../../launch/text.js';
import { Problem } from '../../problem.js';
import type { Role } from '../../schema/deployment.js';
import type { Program } from '../engine.js';
import { kvEventsConfig, servedName } from '../launching.js';
import { bootstrapVariable, hasBootstrap, ownBootstrapPort } from './bootstrap.js';
import { flagSet } from './flags.js';
import { moriioConfig, presetConfig, takeMoriioPorts } from './presets.js';
import { ranksOf, replicasAt } from './ranks.js';
import { read } from './read.js';
import { connectorOf, transferOf } from './transfer.js';

/** These follow from the placement, so a role's own values are dropped. */
const placedFlags = [
  ...['host', 'port', 'headless', 'master-addr', 'nnodes', 'node-rank'],
  ...['data-parallel-size-local', 'data-parallel-start-rank', 'data-parallel-hybrid-lb'],
];

/** Its parser takes defaults from the platform, and there is none where it finds no device. */
const withoutGpu = `from vllm import platforms
if not platforms.current_platform.device_type:
    platforms.current_platform.device_type = "cpu"`;

export const programs: Program[] = [
  { script: 'vllm', withoutGpu },
  { module: 'dynamo.vllm', withoutGpu },
];

function stepsOf(placed: PlacedWorker, role: Role, job: Job): WorkerStep[] {
  const { ports } = job;
  const dynamo = dynamoOf(job);
  const { deployment } = job.allocation;
  const { vllm_serve_binary: binary, set_visible_devices: masked } = deployment.engineOptions;
  const flags = flagSet(role.flags);
  const moriio = connectorOf(role, deployment) === 'moriio';
  const ranks = ranksOf(placed, role, job);
  const worker = { ...placed, shares: (ranks.shares ?? placed.shares) as PlacedWorker['shares'] };
  const [leader] = worker.shares;
  const sharedNixl = ranks.replicasPerNode && ports.take('nixl', leader.node, read(role).layout.dp);
  const nixlPorts = worker.shares.map((share) => sharedNixl ?? ports.take('nixl', share.node));
  const usesNixl = transferOf(role, deployment)?.transfer === 'nixl';
  // All of a worker's nodes register at one port. srtctl tells the router the NIXL one, which Mooncake leaves free.
  const bootstrap = hasBootstrap(role, deployment) ? (ownBootstrapPort(role, deployment) ?? nixlPorts[0]) : undefined;

  return worker.shares.map((share, rank) => {
    const port = rank === 0 || ranks.replicasPerNode ? job.httpPort(share.node) : undefined;
    const listens = dynamo ? undefined : port;
    const replicas = replicasAt(worker, role, rank);
    const nixl = nixlPorts[rank]!;
    const kvEvents = ports.take('kvEvents', share.node, ranks.replicasPerNode);
    const scan = ports.take('vllmScan', share.node);
    const mori = moriio ? takeMoriioPorts(share, job) : undefined;
    const sideChannel = {
      VLLM_NIXL_SIDE_CHANNEL_PORT: String(nixl),
      VLLM_NIXL_SIDE_CHANNEL_HOST: address(share.node),
      // The nodes or replicas of one worker would race for the same ports.
      ...(placed.shares.length === 1 && replicas.length === 1 && { VLLM_PORT: String(scan) }),
    };
    const forEachReplica = (first: number): number[] => replicas.map((replica) => first + replica);
    return {
      worker,
      shares: [share],
      server: port
        ? { port, peerPort: role.name === 'prefill' ? (bootstrap ?? nixl) : undefined, replicas: ranks.replicasPerNode }
        : undefined,
      ports: [
        listens,
        ...(rank === 0 ? [ranks.rpcPort, ranks.masterPort] : []),
        ...Object.values(mori ?? {}).flatMap((first) => portsFrom(first, share.gpus.length)),
        port && bootstrap,
        ...(usesNixl ? forEachReplica(nixl) : []),
        ...(role.kvEvents ? forEachReplica(kvEvents) : []),
      ],
      env: {
        DYN_VLLM_KV_EVENT_PORT: String(kvEvents),
        ...(!moriio && sideChannel),
        ...(bootstrap && {
          [bootstrapVariable]: String(bootstrap),
          // The server's address for other nodes, and the one that Dynamo sends decode to. It is loopback by default.
          VLLM_DP_MASTER_IP: address(leader.node),
        }),
      },
      command: [
        dynamo ? ['python3', '-m', 'dynamo.vllm'] : [typeof binary === 'string' ? binary : 'vllm', 'serve', job.model],
        ...flagLines({
          ...(listens && { host: '0.0.0.0', port: listens }),
          ...ranks.flags(rank),
          'data-parallel-rpc-port': ranks.rpcPort ?? flags.get('data-parallel-rpc-port'),
          'api-server-count': port && flags.get('api-server-count'),
          'device-ids': !masked && share.gpus.join(','),
          'kv-transfer-config': mori && moriioConfig(role, share, port ?? 0, mori, job),
          'dump-config-to': dynamo && embed(text`${logs}/${host(share.node)}_config.json`),
          'kv-events-config': kvEventsConfig(role, kvEvents, { enable_kv_cache_events: true }),
        }),
      ],
    };
  });
}

export function launch(role: Role, job: Job): RoleLaunch {
  const { deployment } = job.allocation;
  const connector = connectorOf(role, deployment);
  if (connector === 'moriio' && deployment.frontend.kind !== 'vllm-router')
    throw new Problem(
      'frontend',
      `vLLM's MoRI workers register with vllm-router, so ${deployment.frontend.kind} cannot serve them. Use that frontend, or another transfer.`,
    );
  const perStep = ['data-parallel-rpc-port', 'api-server-count'];
  return {
    steps: job.workersOf(role).flatMap((worker) => stepsOf(worker, role, job)),
    args: [
      ...flagLines({
        model: dynamoOf(job) && embed(job.model),
        'served-model-name': flagSet(role.flags).get('served-model-name') ?? servedName(job, flagSet),
        'disaggregation-mode': dynamoOf(job) && role.name !== 'agg' && role.name,
        'kv-transfer-config': connector && connector !== 'moriio' && presetConfig(connector),
        'request-plane': dynamoOf(job)?.requestPlane,
      }),
      ...sortedLines(flagSet(role.flags).without('served-model-name', 'connector', ...perStep, ...placedFlags).flags),
    ],
    picksGpus: !deployment.engineOptions.set_visible_devices,
  };
}
