/** Which connectors a role ends up with, however they were written. */
import { objectOf } from '../../flags/flag-set.js';
import type { Deployment, Role, Transfer } from '../../schema/deployment.js';
import type { Flags, Json, JsonObject } from '../../schema/values.js';
import { flagSet, withDottedKeysFolded } from './flags.js';

/** srt-slurm's names for whole connector configs. */
export const presets: Readonly<Record<string, JsonObject>> = {
  nixl: { kv_connector: 'NixlConnector', kv_role: 'kv_both' },
  lmcache: { kv_connector: 'LMCacheConnectorV1', kv_role: 'kv_both' },
  moriio: { kv_connector: 'MoRIIOConnector' },
};

const transferClasses: readonly [Transfer, RegExp][] = [
  ['nixl', /Nixl(Pull|Push)?Connector$/],
  ['mooncake', /MooncakeConnector$/],
  ['mori', /MoRIIOConnector$/],
];

export interface TransferConnector {
  readonly transfer: Transfer;
  readonly kvRole?: Json;
}

const ownConfig = (flags: Flags): Json | undefined =>
  flagSet(withDottedKeysFolded(flags)).get('kv-transfer-config') || undefined;

/** srtctl's default is NIXL as `kv_both`, which newer vLLM refuses with PP or PCP. */
export function producerDefault(role: Role, { engineOptions }: Deployment): string | undefined {
  const flags = flagSet(role.flags);
  const isChosen = 'connector' in engineOptions || flags.get('connector') || ownConfig(role.flags);
  const isStaged = flags.size('pipeline-parallel-size') * flags.size('prefill-context-parallel-size') > 1;
  if (role.name !== 'prefill' || isChosen || !isStaged) return undefined;
  return JSON.stringify({ ...presets.nixl, kv_role: 'kv_producer' });
}

/** The role's `connector`, which srt-slurm reads and vLLM never sees: a preset's name, or JSON. */
export function connectorOf(role: Role, deployment: Deployment): string | undefined {
  const { engineOptions, frontend } = deployment;
  const byDefault =
    producerDefault(role, deployment) ?? (role.name !== 'agg' || frontend.kind === 'dynamo' ? 'nixl' : null);
  const connector =
    flagSet(role.flags).get('connector') ?? ('connector' in engineOptions ? engineOptions.connector : byDefault);
  if (!connector || ownConfig(role.flags)) return undefined;
  if (typeof connector !== 'string') return JSON.stringify(connector);
  return /^(null|none)$/i.test(connector) ? undefined : connector;
}

/** A config and those that it wraps, as a MultiConnector does. */
function unwrapped(config: JsonObject): JsonObject[] {
  const { connectors } = objectOf(config.kv_connector_extra_config);
  const wrapped: readonly Json[] = Array.isArray(connectors) ? connectors : [];
  return [config, ...wrapped.flatMap((each) => unwrapped(objectOf(each)))];
}

/** The role's own configs, or else those of `connector`. */
function configsIn(flags: Flags, connector: Json | undefined): JsonObject[] {
  const preset = typeof connector === 'string' ? presets[connector.toLowerCase()] : undefined;
  return unwrapped(objectOf(ownConfig(flags) ?? preset ?? connector)).filter((config) => config.kv_connector);
}

export const connectorsOf = (role: Role, deployment: Deployment): JsonObject[] =>
  configsIn(role.flags, connectorOf(role, deployment));

/** The one among them that moves KV between workers. */
export function transferAmong(configs: readonly JsonObject[]): TransferConnector | undefined {
  return transferClasses.flatMap(([transfer, name]) =>
    configs
      .filter((config) => typeof config.kv_connector === 'string' && name.test(config.kv_connector))
      .map((config) => ({ transfer, kvRole: config.kv_role })),
  )[0];
}

export const transferIn = (flags: Flags, connector: Json | undefined): TransferConnector | undefined =>
  transferAmong(configsIn(flags, connector));

export const transferOf = (role: Role, deployment: Deployment): TransferConnector | undefined =>
  transferAmong(connectorsOf(role, deployment));
