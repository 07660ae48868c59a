import type { Limit, Subject } from '../engines/engine.js';
import { engines } from '../engines/index.js';
import { frontends } from '../frontends/index.js';
import { mountsOf } from '../launch/paths.js';
import { Unsupported } from '../problem.js';
import { srtctlRefusal } from './refusal.js';
import { literal, survivesFormat } from './values.js';

/** When vLLM's roles are packed together, srtctl starts a whole-node worker on whichever node its cursor is. */
function overlapsUnderSrtctl(allocation: Subject): boolean {
  const { engineOptions, roles, spread } = allocation.deployment;
  if (!engineOptions.allow_prefill_decode_colocation || !engineOptions.allow_prefill_decode_colocation_across_nodes)
    return false;
  const perNode = allocation.cluster.gpu?.perNode ?? 1;
  const last = allocation.placement.workers.findLast(({ role }) => role === 'prefill');
  return !spread && (roles[1]?.gpus ?? 0) >= perNode && last?.shares[0].gpus.at(-1) !== perNode - 1;
}

const limits: readonly Limit[] = [
  ({ deployment: { engine } }) => !engines[engine].srt && `srt-slurm has no ${engines[engine].title} engine.`,
  ({ cluster }) =>
    cluster.containers !== 'pyxis' &&
    `srtctl needs Pyxis, and ${cluster.name} sets containers: '${cluster.containers}'.`,
  srtctlRefusal,
  ({ deployment }) =>
    deployment.roles.some((role) => role.hardware) && 'srt-slurm cannot give a role its own hardware.',
  (allocation) => frontends[allocation.deployment.frontend.kind].srt?.limit?.(allocation),
  ({ deployment: { frontend } }) => {
    const list = Object.keys(frontend.flags).find((flag) => Array.isArray(frontend.flags[flag]));
    const joins = frontends[frontend.kind].srt?.repeatsFlags === false;
    return joins && list && `srtctl would hand ${frontend.kind} the list in ${list} as one word.`;
  },
  ({ deployment: { services } }) => {
    const service = services.find(({ kind, node }) => kind === 'generic' && node === 'dedicated');
    return service && `srtctl dedicates a node only to etcd, NATS and Mooncake, not to ${service.name}.`;
  },
  ({ deployment: { env, engine } }) => {
    const isTemplated = engines[engine].flagStyle === 'command';
    const name = Object.keys(env).find((each) => isTemplated && !survivesFormat(env[each] ?? ''));
    return name && `srtctl would alter the braces in ${name} for workers only. Set it with .env() instead.`;
  },
  (allocation) => {
    const hosts = mountsOf(allocation).map(({ host }) => literal(host, allocation.cluster));
    const variable = hosts.find((host) => host.includes('$'));
    const repeated = hosts.find((host, index) => hosts.indexOf(host) < index);
    if (variable) return `srtctl would expand the $ in the path ${variable}.`;
    return repeated && `srtctl mounts a host path only once, and ${repeated} is mounted twice.`;
  },
  (allocation) => engines[allocation.deployment.engine].srt?.limit?.(allocation),
  (allocation) =>
    overlapsUnderSrtctl(allocation) &&
    "srtctl would give prefill's GPUs to decode too, since prefill ends partway through a node. Stop colocating them.",
];

export function refuseWhatSrtctlLacks(allocation: Subject): void {
  for (const limit of limits) {
    const reason = limit(allocation);
    if (reason) throw new Unsupported(reason);
  }
}
