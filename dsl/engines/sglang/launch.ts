import { dynamoOf } from '../../frontends/dynamo/release.js';
import { flagLines, sortedLines } from '../../launch/argv.js';
import type { Job, RoleLaunch, WorkerStep } from '../../launch/job.js';
import type { PlacedWorker } from '../../launch/placement.js';
import { address, embed, host, logs, text } from '../../launch/text.js';
import type { Role } from '../../schema/deployment.js';
import { kvEventsConfig, servedName } from '../launching.js';
import { flagSet } from './flags.js';
import { crowdsKvEvents, dpAttentionPorts, kvEventPorts } from './ports.js';
import { read } from './read.js';

function stepsOf(worker: PlacedWorker, role: Role, job: Job): WorkerStep[] {
  const { ports } = job;
  const dynamo = dynamoOf(job);
  const flags = flagSet(role.flags);
  const [{ node: leader }] = worker.shares;
  const spans = worker.shares.length > 1;
  const http = job.httpPort(leader);
  const bootstrap = role.name === 'prefill' ? ports.take('bootstrap', leader) : undefined;
  const distInit = ports.take('distInit', leader);
  // The role's flags come later on the command line, so a port among them wins.
  const server = {
    port: flags.number('port') ?? http,
    peerPort: bootstrap && (flags.number('disaggregation-bootstrap-port') ?? bootstrap),
    grpc: flags.on('grpc-mode'),
  };
  const { dp } = read(role).layout;
  const [, ownDistInit] = /:(\d+)$/.exec(flags.text('dist-init-addr') ?? '') ?? [];
  const rendezvous = ownDistInit ? Number(ownDistInit) : spans ? distInit : undefined;
  const internal = dp > 1 ? dpAttentionPorts(server.port, rendezvous) : [rendezvous];

  return worker.shares.map((share, rank) => {
    const nccl = ports.take('nccl', share.node);
    const kvEvents = ports.take('kvEvents', share.node, crowdsKvEvents(worker, role, job.placement) ? dp : 1);
    return {
      worker,
      shares: [share],
      server: rank === 0 ? server : undefined,
      ports: [
        ...(rank === 0 ? [dynamo ? undefined : server.port, server.peerPort, ...internal, nccl] : []),
        ...kvEventPorts(worker, role, rank, kvEvents),
      ],
      command: [
        ['python3', '-m', dynamo ? 'dynamo.sglang' : 'sglang.launch_server'],
        ...flagLines({
          port: rank === 0 ? http : 0,
          'nccl-port': nccl,
          'disaggregation-bootstrap-port': bootstrap,
          ...(spans && {
            'dist-init-addr': embed(text`${address(leader)}:${distInit}`),
            nnodes: worker.shares.length,
            'node-rank': rank,
          }),
          'dump-config-to': dynamo && embed(text`${logs}/${host(share.node)}_config.json`),
          'kv-events-config': kvEventsConfig(role, kvEvents),
        }),
      ],
    };
  });
}

export function launch(role: Role, job: Job): RoleLaunch {
  const flags = flagSet(role.flags);
  const disagg = role.name !== 'agg';
  return {
    steps: job.workersOf(role).flatMap((worker) => stepsOf(worker, role, job)),
    args: [
      ...flagLines({
        'model-path': embed(job.model),
        'served-model-name': servedName(job, flagSet),
        host: '0.0.0.0',
        'enable-metrics': flags.get('enable-metrics') === undefined,
        'disaggregation-mode': disagg && role.name,
        // SGLang's own warm-up can wait for ever on a placeholder peer.
        'skip-server-warmup': disagg && !dynamoOf(job),
        'request-plane': dynamoOf(job)?.requestPlane,
      }),
      ...sortedLines(flags.without('model-path', 'served-model-name', 'nccl-port').flags),
    ],
    env: { SGLANG_PYSPY_DUMP_BEFORE_CRASH: '0', SGLANG_CUDA_COREDUMP_BEFORE_CRASH: '0' },
  };
}
