import { flagLines, sortedLines } from '../../launch/argv.js';
import type { Job } from '../../launch/job.js';
import { embed } from '../../launch/json-text.js';
import type { RoleLaunch, WorkerStep } from '../../launch/role-launch.js';
import { address, host, logs, text } from '../../launch/text.js';
import type { PlacedWorker } from '../../placement/placement.js';
import type { Role } from '../../schema/deployment.js';
import { kvEventsConfig, servedName } from '../launching.js';
import { flagSet } from './flags.js';
import { connectorOf, moriioConfig, presetConfig } from './presets.js';
import { ranksOf } from './ranks.js';
import { read } from './read.js';

/** These follow from the placement, so a role's own values are dropped. */
const placedFlags = [
  ...['host', 'port', 'headless', 'master-addr', 'nnodes', 'node-rank'],
  ...['data-parallel-size-local', 'data-parallel-start-rank', 'data-parallel-hybrid-lb'],
];

function stepsOf(worker: PlacedWorker, role: Role, job: Job): WorkerStep[] {
  const { ports, dynamo } = job;
  const { deployment } = job.allocation;
  const { vllm_serve_binary: binary, set_visible_devices: masked } = deployment.engineOptions;
  const flags = flagSet(role.flags);
  const moriio = connectorOf(role, deployment) === 'moriio';
  const ranks = ranksOf(worker, role, job);
  const sharedNixl = ranks.replicasPerNode && ports.take('nixl', worker.shares[0].node, read(role).layout.dp);

  return worker.shares.map((share, rank) => {
    const port = rank === 0 || ranks.replicasPerNode ? job.httpPort(share.node) : undefined;
    const listens = dynamo ? undefined : port;
    const nixl = sharedNixl ?? ports.take('nixl', share.node);
    const kvEvents = ports.take('kvEvents', share.node, ranks.replicasPerNode);
    const scan = ports.take('vllmScan', share.node);
    const sideChannel = {
      VLLM_NIXL_SIDE_CHANNEL_PORT: String(nixl),
      VLLM_NIXL_SIDE_CHANNEL_HOST: address(share.node),
      // The nodes of one worker would race for the same ports.
      ...(worker.shares.length === 1 && { VLLM_PORT: String(scan) }),
    };
    return {
      worker,
      shares: [share],
      server: port
        ? { port, peerPort: role.name === 'prefill' ? nixl : undefined, replicas: ranks.replicasPerNode }
        : undefined,
      ports: [listens, rank === 0 ? ranks.rpcPort : undefined],
      env: { DYN_VLLM_KV_EVENT_PORT: String(kvEvents), ...(!moriio && sideChannel) },
      command: [
        dynamo ? ['python3', '-m', 'dynamo.vllm'] : [typeof binary === 'string' ? binary : 'vllm', 'serve', job.model],
        ...flagLines({
          ...(listens && { host: '0.0.0.0', port: listens }),
          ...ranks.flags(rank),
          'data-parallel-rpc-port': ranks.rpcPort ?? flags.get('data-parallel-rpc-port'),
          'api-server-count': port && flags.get('api-server-count'),
          'device-ids': !masked && share.gpus.join(','),
          'kv-transfer-config': moriio && moriioConfig(role, share, port ?? 0, job),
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
  const perStep = ['data-parallel-rpc-port', 'api-server-count'];
  return {
    steps: job.workersOf(role).flatMap((worker) => stepsOf(worker, role, job)),
    args: [
      ...flagLines({
        model: job.dynamo && embed(job.model),
        'served-model-name': flagSet(role.flags).get('served-model-name') ?? servedName(job, flagSet),
        'disaggregation-mode': job.dynamo && role.name !== 'agg' && role.name,
        'kv-transfer-config': connector && connector !== 'moriio' && presetConfig(connector),
        'request-plane': job.dynamo?.requestPlane,
      }),
      ...sortedLines(flagSet(role.flags).without('served-model-name', 'connector', ...perStep, ...placedFlags).flags),
    ],
    picksGpus: !deployment.engineOptions.set_visible_devices,
  };
}
