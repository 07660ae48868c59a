import { flagLines, sortedLines } from '../../launch/argv.js';
import type { Job, RoleLaunch, WorkerStep } from '../../launch/job.js';
import type { PlacedWorker } from '../../launch/placement.js';
import { address, embed, type TextJson } from '../../launch/text.js';
import { Problem } from '../../problem.js';
import type { Role } from '../../schema/deployment.js';
import { flagSet } from './settings.js';

const placedFlags = ['model', 'host', 'server-port', 'tp', 'tensor-parallel-size', 'kv-transfer-config'];

function stepOf(worker: PlacedWorker, role: Role, job: Job): WorkerStep {
  const [{ node }] = worker.shares;
  const port = job.httpPort(node);
  // Each rank of a producer binds the port after the last one's.
  const binds = role.name === 'prefill' ? role.gpus : 0;
  const handshake = job.ports.take('nixl', node, binds || 1);
  const transfer = {
    kv_role: role.name === 'prefill' ? 'kv_producer' : 'kv_consumer',
    kv_connector: 'mooncake',
    proxy_ip: embed(address(node)),
    handshake_port: handshake,
    protocol: job.allocation.deployment.engineOptions.mooncake_protocol,
  };
  const extra = [role.flags['extra-kv-connectors'] ?? []].flat();
  const connectors: TextJson[] = role.name === 'agg' ? extra : [transfer, ...extra];
  return {
    worker,
    shares: worker.shares,
    server: { port },
    ports: [port, ...Array.from({ length: binds }, (_, rank) => handshake + rank)],
    env: { ATOM_HOST_IP: address(node) },
    command: [
      ['python3', '-m', 'atom.entrypoints.openai_server'],
      ...flagLines({
        'server-port': port,
        'kv-transfer-config': connectors.length > 1 ? { kv_connector: 'multi', connectors } : connectors[0],
      }),
    ],
  };
}

export function launch(role: Role, job: Job): RoleLaunch {
  const flags = flagSet(role.flags);
  const workers = job.workersOf(role);
  if (workers.some((worker) => worker.shares.length > 1))
    throw new Problem(
      'engine-setting',
      `An ATOM worker cannot span nodes. Give ${role.name} fewer than ${role.gpus} GPUs.`,
    );
  const placed = placedFlags.find((flag) => flags.get(flag) !== undefined);
  if (placed)
    throw new Problem('engine-setting', `ATOM's ${placed} follows from the layout and placement. Remove the flag.`);
  return {
    steps: workers.map((worker) => stepOf(worker, role, job)),
    args: [
      ...flagLines({ model: embed(job.model), host: '0.0.0.0' }),
      ['-tp', String(role.gpus)],
      ...sortedLines(flags.without('extra-kv-connectors').flags, (flag) => flag),
    ],
  };
}
