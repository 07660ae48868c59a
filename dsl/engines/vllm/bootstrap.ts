/** The server at which a Mooncake producer's ranks register, and which the router and decode then ask. */
import { Problem } from '../../problem.js';
import type { Deployment, Role } from '../../schema/deployment.js';
import { transferOf } from './transfer.js';

export const bootstrapVariable = 'VLLM_MOONCAKE_BOOTSTRAP_PORT';
export const defaultBootstrapPort = 8998;

export function hasBootstrap(role: Role, deployment: Deployment): boolean {
  const connector = transferOf(role, deployment);
  return connector?.transfer === 'mooncake' && connector.kvRole !== 'kv_consumer';
}

/** The port that the user chose for all of the role's workers, if any. */
export function ownBootstrapPort(role: Role, deployment: Deployment): number | undefined {
  const written = { ...role.env, ...deployment.env }[bootstrapVariable];
  if (written === undefined) return undefined;
  if (/^[1-9]\d*$/.test(written) && Number(written) <= 65535) return Number(written);
  throw new Problem(
    'invalid-port',
    `${bootstrapVariable} is '${written}', which is not a port. Leave it out, and each worker gets its own.`,
  );
}
