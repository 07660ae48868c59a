import { error, type Finding, warning } from '../../finding.js';
import type { ImageFlags } from '../../flags/image-flags.js';
import { splitFlag } from '../../flags/names.js';
import type { Deployment } from '../../schema/deployment.js';
import type { OwnChecks, Subject } from '../engine.js';
import { checkOf } from '../rules.js';
import { lacksDeviceIds } from './flags.js';
import { table } from './rules.js';
import { sharedIdentity } from './transfer-checks.js';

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
  layout: [checkOf(table)],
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
