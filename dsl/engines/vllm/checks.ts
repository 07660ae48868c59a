import { error, type Finding, type Report, warning } from '../../finding.js';
import type { ImageFlags } from '../../flags/image-flags.js';
import { isBefore } from '../../flags/image-version.js';
import { splitFlag } from '../../flags/names.js';
import { gpuOf } from '../../launch/placement.js';
import type { Allocation } from '../../schema/allocation.js';
import type { Deployment } from '../../schema/deployment.js';
import { layoutCall, reportIfRefused } from '../checking.js';
import type { OwnChecks, Server, Subject } from '../engine.js';
import { lacksDeviceIds } from './flags.js';
import { connectorMismatch, nixlRole, sharedIdentity } from './transfer-checks.js';

function* tokenBudget({ servers }: Subject): Iterable<Finding> {
  for (const { role, flags, context = 0, spelling } of servers) {
    const budget = flags.number('max-num-batched-tokens') ?? Infinity;
    const floors = {
      'max-num-seqs': flags.number('max-num-seqs') ?? 0,
      'the context, with chunked prefill off,': flags.on('no-enable-chunked-prefill') ? context : 0,
    };
    for (const [what, floor] of Object.entries(floors)) {
      if (budget >= floor) continue;
      yield error(
        'token-budget',
        spelling('max-num-batched-tokens'),
        `vLLM will not start: ${role.name}'s max-num-batched-tokens is ${budget}, and ${what} is ${floor}.`,
        `Raise it to at least ${floor}.`,
      );
    }
  }
}

/** How to report a dense model's replicas, and why. vLLM runs them as engines that know nothing of each other. */
function denseReplicasVerdict(allocation: Allocation, { role, layout, worldSize }: Server): [Report, string] {
  const perNode = gpuOf(allocation.cluster, role)?.perNode ?? worldSize;
  const replicaSize = worldSize / layout.dp;
  if (worldSize > perNode) {
    const servesOnEachNode = allocation.deployment.frontend.kind !== 'none' && replicaSize <= perNode;
    if (servesOnEachNode && replicaSize === perNode) return [error, 'cannot balance over one of them to a node'];
    // Only from 0.28 does a replica stop counting the other replicas' nodes as its own.
    const report = !servesOnEachNode && reportIfRefused(allocation, role, (release) => isBefore(release, '0.28.0'));
    if (report) return [report, 'cannot start them over several nodes before 0.28'];
  }
  return [warning, 'runs them as separate engines that share nothing'];
}

function* denseModel(allocation: Subject): Iterable<Finding> {
  const { id, dense } = allocation.model;
  if (!dense) return;
  for (const server of allocation.servers) {
    const { role, layout, flags } = server;
    const workers = `tp(${layout.tp / layout.dp})${layout.dp > 1 ? `.workers(${role.workers * layout.dp})` : ''}`;
    if (flags.on('enable-expert-parallel')) {
      const cause = `${id} is dense, so vLLM refuses ${role.name}'s expert parallelism.`;
      yield error('dense-model', layoutCall(allocation), cause, `Use ${workers}.`);
    } else if (layout.dp > 1) {
      const [report, reason] = denseReplicasVerdict(allocation, server);
      const cause = `${role.name} has ${layout.dp} replicas of ${id}, which is dense, and vLLM ${reason}.`;
      yield report('dense-model', layoutCall(allocation), cause, `Use ${workers} in place of DP attention.`);
    }
  }
}

function* lostJson({ servers }: Subject): Iterable<Finding> {
  for (const { role, spelling } of servers) {
    for (const flag of Object.keys(role.flags)) {
      const [head, path] = splitFlag(flag);
      if (!path) continue;
      const lost = (cause: string): Finding =>
        warning('lost-json', flag, cause, 'Put that key inside the object instead.');
      if (spelling(head)) yield lost(`vLLM drops the whole of ${head} for ${flag}.`);
      else if (/\..*_/.test(flag)) yield lost(`Each _ of ${flag} is written as -, and vLLM keeps those in the key.`);
    }
  }
}

/** What is wrong with each variable that every worker is given for itself. */
const placedVariables = {
  VLLM_NIXL_SIDE_CHANNEL_PORT: 'the script and srtctl both replace it with a port for each worker',
  VLLM_NIXL_SIDE_CHANNEL_HOST: "the script and srtctl both replace it with each worker's address",
  VLLM_PORT: 'it is replaced for a worker that is one engine, and the engines of any other would race for it',
};

function* placedVariable({ servers }: Subject): Iterable<Finding> {
  for (const { env } of servers) {
    for (const [name, reason] of Object.entries(placedVariables)) {
      if (name in env) yield warning('placed-variable', name, `${name} is set, but ${reason}.`, 'Leave it out.');
    }
  }
}

/** Under Dynamo both roles are launched under the first one's name. */
function* twoNames({ deployment, servers: [prefill, decode] }: Subject): Iterable<Finding> {
  if (!prefill?.servedName || !decode?.servedName || prefill.servedName === decode.servedName) return;
  if (deployment.frontend.kind === 'dynamo') return;
  yield error(
    'served-name',
    decode.spelling('served-model-name'),
    `prefill serves ${prefill.servedName} and decode serves ${decode.servedName}, so one of them refuses every request.`,
    'Use one name.',
  );
}

export const checks: OwnChecks = {
  load: [tokenBudget],
  layout: [denseModel, connectorMismatch, nixlRole],
  placement: [sharedIdentity],
  names: [twoNames],
  json: [lostJson],
  ignored: [placedVariable],
};

export function* checkImage(known: ImageFlags, image: string | undefined, deployment: Deployment): Iterable<Finding> {
  if (deployment.engineOptions.set_visible_devices || !lacksDeviceIds(known, image)) return;
  yield warning(
    'unknown-flag',
    'image',
    `${known.isExact ? known.label : `The vllm in ${image}`} has no flag device-ids, which the script and srtctl add to every worker.`,
    "Use .engine('vllm', { set_visible_devices: true }).",
  );
}
