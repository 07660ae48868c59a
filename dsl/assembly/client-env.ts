import type { Job, WorkerServer } from '../launch/job.js';
import type { TextEnv } from '../launch/launch.js';
import { address, host, httpUrl, joinText, text, type Text } from '../launch/text.js';
import { servicesOf } from '../services/index.js';
import { srtFrontendType } from '../srt/frontend-types.js';

const list = (items: readonly Text[]): Text => joinText(items, ',');

/** What srtctl tells a custom benchmark about the job, and each server of a worker that has one on every node. */
export function clientEnv(job: Job, servers: readonly WorkerServer[], api: { node: number; port: number }): TextEnv {
  const { deployment } = job.allocation;
  const env: Record<string, Text> = {
    SRT_FRONTEND_HOST: address(api.node),
    SRT_FRONTEND_PORT: String(api.port),
    SRTCTL_FRONTEND_TYPE: srtFrontendType(deployment),
    SRT_GPUS_PER_NODE: String(job.placement.components[0]?.gpusPerNode),
    SRT_WORKER_NODES: list(job.placement.workerNodes.map(host)),
  };
  for (const role of deployment.roles) {
    const leaders = servers.filter((server) => server.leader && server.role === role.name);
    const prefix = `SRT_${role.name.toUpperCase()}`;
    env[`${prefix}_IPS`] = list(leaders.map(({ node }) => address(node)));
    env[`${prefix}_ENDPOINTS`] = list(leaders.map(({ node, statusPort }) => text`${address(node)}:${statusPort}`));
  }
  for (const { name, node } of servicesOf(job)) {
    const prefix = `SRT_SERVICE_${name.toUpperCase().replace(/\W/g, '_')}`;
    Object.assign(env, {
      [`${prefix}_NODES`]: host(node),
      [`${prefix}_IPS`]: address(node),
      [`${prefix}_NODE_COUNT`]: '1',
    });
  }
  if (servers.some(({ leader }) => !leader))
    env.WORKER_SERVERS = list(
      servers.map(({ name, node, statusPort }) => text`${name}=${address(node)}:${statusPort}`),
    );
  env.AIPERF_SERVER_METRICS_URLS = list(servers.map(({ node, statusPort }) => httpUrl(node, statusPort, '/metrics')));
  return { ...env, ...deployment.env };
}
