import { mountsOf } from '../launch/paths.js';
import { place } from '../placement/place.js';
import { Unsupported } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import { srtctlRefusal } from './refusal.js';
import { literal, survivesFormat } from './values.js';

/** Gives the reason that srtctl would refuse or alter an allocation, if it would. */
type Limit = (allocation: Allocation) => string | false | undefined;

/** When vLLM's roles are packed together, srtctl starts a whole-node worker on whichever node its cursor is. */
function overlapsUnderSrtctl(allocation: Allocation): boolean {
  const { engineOptions, roles, spread } = allocation.deployment;
  if (!engineOptions.allow_prefill_decode_colocation || !engineOptions.allow_prefill_decode_colocation_across_nodes)
    return false;
  const perNode = allocation.cluster.gpu?.perNode ?? 1;
  const last = place(allocation).workers.findLast(({ role }) => role === 'prefill');
  return !spread && (roles[1]?.gpus ?? 0) >= perNode && last?.shares[0].gpus.at(-1) !== perNode - 1;
}

function crowdsAtomProducers(allocation: Allocation): boolean {
  if (allocation.deployment.engine !== 'atom') return false;
  const producers = place(allocation).workers.filter(
    ({ role, shares }) => role === 'prefill' && shares[0].gpus.length > 1,
  );
  return new Set(producers.map(({ shares }) => shares[0].node)).size < producers.length;
}

const limits: readonly Limit[] = [
  ({ deployment }) => deployment.engine === 'llamacpp' && 'srt-slurm has no llama.cpp engine.',
  ({ cluster }) =>
    cluster.containers !== 'pyxis' &&
    `srtctl needs Pyxis, and ${cluster.name} sets containers: '${cluster.containers}'.`,
  srtctlRefusal,
  ({ deployment }) =>
    deployment.roles.some((role) => role.hardware) && 'srt-slurm cannot give a role its own hardware.',
  ({ deployment: { roles, frontend } }) =>
    frontend.kind === 'dynamo' &&
    roles.some((role) => role.extraArgs?.length) &&
    'srtctl drops extraArgs under Dynamo.',
  ({ deployment: { frontend } }) =>
    frontend.kind === 'dynamo' && frontend.image && "srtctl runs Dynamo's frontend only in the workers' image.",
  ({ deployment: { frontend } }) => {
    const list = Object.keys(frontend.flags).find((flag) => Array.isArray(frontend.flags[flag]));
    const joins = frontend.kind === 'dynamo' || frontend.kind === 'trtllm-serve';
    return joins && list && `srtctl would hand ${frontend.kind} the list in ${list} as one word.`;
  },
  ({ deployment: { services } }) => {
    const service = services.find(({ kind, node }) => kind === 'generic' && node === 'dedicated');
    return service && `srtctl dedicates a node only to etcd, NATS and Mooncake, not to ${service.name}.`;
  },
  ({ deployment: { env, engine } }) => {
    const name = Object.keys(env).find((each) => engine !== 'trtllm' && !survivesFormat(env[each] ?? ''));
    return name && `srtctl would alter the braces in ${name} for workers only. Set it with .env() instead.`;
  },
  (allocation) => {
    const hosts = mountsOf(allocation).map(({ host }) => literal(host, allocation.cluster));
    const variable = hosts.find((host) => host.includes('$'));
    const repeated = hosts.find((host, index) => hosts.indexOf(host) < index);
    if (variable) return `srtctl would expand the $ in the path ${variable}.`;
    return repeated && `srtctl mounts a host path only once, and ${repeated} is mounted twice.`;
  },
  ({ cluster: { srtLayout, gpu }, deployment: { engine, roles } }) =>
    srtLayout === 'legacy' &&
    engine === 'trtllm' &&
    roles.some(({ gpus }) => gpu && gpus > gpu.perNode && gpus % gpu.perNode > 0) &&
    'srt-slurm 1.x starts a TensorRT-LLM worker that spans nodes only on whole nodes.',
  (allocation) =>
    crowdsAtomProducers(allocation) &&
    'srtctl gives each ATOM prefill worker one handshake port, though each rank binds its own. Use .spread().',
  (allocation) =>
    overlapsUnderSrtctl(allocation) &&
    "srtctl would give prefill's GPUs to decode too, since prefill ends partway through a node. Stop colocating them.",
];

export function refuseWhatSrtctlLacks(allocation: Allocation): void {
  for (const limit of limits) {
    const reason = limit(allocation);
    if (reason) throw new Unsupported(reason);
  }
}
