import { flagLines } from '../../launch/argv.js';
import type { Job, PlacedService } from '../../launch/job.js';
import type { TextEnv } from '../../launch/launch.js';
import { inConfigs } from '../../launch/paths.js';
import { fixedPorts } from '../../launch/ports.js';
import { address, embed, host, logs, tempFolderOf, text, type Text } from '../../launch/text.js';
import { dynamoOf, usesNats } from './release.js';

function runsNats({ allocation }: Job): boolean {
  // srtctl 1.x always starts it.
  return usesNats(allocation.deployment) || allocation.cluster.srtLayout === 'legacy';
}

/** The cluster's own copy of a program, or else the one in the workers' image. */
const program = ({ allocation }: Job, name: string): Text => inConfigs(allocation.cluster, name) ?? name;

function etcd(job: Job): PlacedService {
  const node = job.placement.infra;
  // On a local disk: etcd misses its heartbeats on a shared one.
  const tempFolder = tempFolderOf('etcd');
  const flags = {
    'data-dir': embed(tempFolder),
    'listen-client-urls': `http://0.0.0.0:${fixedPorts.etcd}`,
    'advertise-client-urls': embed(text`http://${address(node)}:${fixedPorts.etcd}`),
  };
  return {
    name: 'etcd',
    node,
    command: [[program(job, 'etcd')], ...flagLines(flags)],
    ports: [fixedPorts.etcd],
    tempFolder,
  };
}

function nats(job: Job): PlacedService {
  const maxPayloadMb = dynamoOf(job)?.natsMaxPayloadMb ?? 1;
  const tempFolder = tempFolderOf('nats');
  const config = text`max_payload: ${maxPayloadMb * 2 ** 20}\njetstream { store_dir: "${tempFolder}" }\n`;
  return {
    name: 'nats',
    node: job.placement.infra,
    command: [[program(job, 'nats-server')], ['-c', text`${logs}/nats.conf`]],
    ports: [fixedPorts.nats],
    tempFolder,
    files: [{ name: 'nats.conf', text: config }],
  };
}

/** What Dynamo's workers and frontends find each other through. */
export function discoveryServices(job: Job): PlacedService[] {
  return [etcd(job), ...(runsNats(job) ? [nats(job)] : [])];
}

export function discoveryEnv(job: Job): TextEnv {
  const { requestPlane, eventPlane } = dynamoOf(job)!;
  const infra = host(job.placement.infra);
  return {
    ETCD_ENDPOINTS: text`http://${infra}:${fixedPorts.etcd}`,
    ...(runsNats(job) && { NATS_SERVER: text`nats://${infra}:${fixedPorts.nats}` }),
    DYN_REQUEST_PLANE: requestPlane,
    ...(eventPlane && { DYN_EVENT_PLANE: eventPlane }),
    DYN_SKIP_SGLANG_LOG_FORMATTING: '1',
  };
}
