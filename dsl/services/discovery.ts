import { flagLines } from '../launch/argv.js';
import type { Job } from '../launch/job.js';
import { embed } from '../launch/json-text.js';
import type { TextEnv } from '../launch/launch.js';
import { address, host, jobId, logs, text } from '../launch/text.js';
import { fixedPorts } from '../placement/ports.js';
import type { PlacedService } from './service.js';

function runsNats({ dynamo, allocation }: Job): boolean {
  if (!dynamo) return false;
  const asked = [dynamo.requestPlane, dynamo.eventPlane].includes('nats') || dynamo.natsMaxPayloadMb !== undefined;
  // srtctl 1.x always starts it.
  return asked || allocation.cluster.srtLayout === 'legacy';
}

function etcd(node: number): PlacedService {
  const flags = {
    // On a local disk: etcd misses its heartbeats on a shared one.
    'data-dir': embed(text`/tmp/etcd-${jobId}`),
    'listen-client-urls': `http://0.0.0.0:${fixedPorts.etcd}`,
    'advertise-client-urls': embed(text`http://${address(node)}:${fixedPorts.etcd}`),
  };
  return { name: 'etcd', node, command: [['etcd'], ...flagLines(flags)], ports: [fixedPorts.etcd] };
}

function nats(node: number, maxPayloadMb = 1): PlacedService {
  const config = text`max_payload: ${maxPayloadMb * 2 ** 20}\njetstream { store_dir: "/tmp/nats-${jobId}" }\n`;
  return {
    name: 'nats',
    node,
    command: [['nats-server'], ['-c', text`${logs}/nats.conf`]],
    ports: [fixedPorts.nats],
    files: [{ name: 'nats.conf', text: config }],
  };
}

/** What Dynamo's workers and frontends find each other through. */
export function discoveryServices(job: Job): PlacedService[] {
  const { infra } = job.placement;
  return job.dynamo ? [etcd(infra), ...(runsNats(job) ? [nats(infra, job.dynamo.natsMaxPayloadMb)] : [])] : [];
}

export function discoveryEnv(job: Job): TextEnv {
  if (!job.dynamo) return {};
  const infra = host(job.placement.infra);
  return {
    ETCD_ENDPOINTS: text`http://${infra}:${fixedPorts.etcd}`,
    ...(runsNats(job) && { NATS_SERVER: text`nats://${infra}:${fixedPorts.nats}` }),
    DYN_REQUEST_PLANE: job.dynamo.requestPlane,
    ...(job.dynamo.eventPlane && { DYN_EVENT_PLANE: job.dynamo.eventPlane }),
    DYN_SKIP_SGLANG_LOG_FORMATTING: '1',
  };
}
