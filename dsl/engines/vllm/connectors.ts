import { defined } from '../../flags/flag-set.js';
import { type RoleName, type Service, serviceSchema } from '../../schema/deployment.js';
import type { Json, JsonObject } from '../../schema/values.js';
import type { Lowered, RoleIntent } from '../engine.js';
import { cannot, choose, gbPerRank, inGib, lmcacheEnv } from '../lowering.js';

interface Connection {
  readonly connector: JsonObject;
  readonly env?: Lowered['env'];
  readonly services?: readonly Service[];
}

const connector = (name: string, role: string, extra?: JsonObject): JsonObject =>
  defined<Json>({ kv_connector: name, kv_role: role, kv_connector_extra_config: extra });

export const kvRoleOf = (role: RoleName): string => (role === 'prefill' ? 'kv_producer' : 'kv_consumer');

function transferConnector({ role, transfer }: RoleIntent): JsonObject {
  if (transfer === 'mooncake') return connector('MooncakeConnector', kvRoleOf(role));
  return connector('NixlConnector', kvRoleOf(role), transfer === 'ucx' ? { backends: ['UCX'] } : undefined);
}

function mooncakeStore(intent: RoleIntent): Connection {
  const storeConfig = {
    metadata_server: 'P2PHANDSHAKE',
    protocol: intent.rdmaDevices?.length ? 'rdma' : 'tcp',
    device_name: intent.rdmaDevices?.join(',') ?? '',
    global_segment_size: `${Math.floor(inGib(gbPerRank(intent)))}GB`,
    local_buffer_size: '4GB',
  };
  const master = { name: 'mooncake-master', kind: 'mooncake-master', options: { store_config: storeConfig } };
  return { connector: connector('MooncakeStoreConnector', 'kv_both'), services: [serviceSchema.parse(master)] };
}

const offloads: Readonly<Record<string, (intent: RoleIntent) => Connection>> = {
  'vllm-simple': (intent) => ({
    connector: connector('SimpleCPUOffloadConnector', 'kv_both', {
      cpu_bytes_to_use_per_rank: gbPerRank(intent) * 1e9,
    }),
  }),
  native: (intent) => ({
    // Each data-parallel replica makes its own pool, for all of its ranks.
    connector: connector('OffloadingConnector', 'kv_both', {
      cpu_bytes_to_use: gbPerRank(intent) * 1e9 * (intent.layout.tp / intent.layout.dp) * intent.layout.pp,
    }),
  }),
  lmcache: (intent) => ({ connector: connector('LMCacheConnectorV1', 'kv_both'), env: lmcacheEnv(intent) }),
  mooncake: mooncakeStore,
};

/** vLLM does both KV transfer and offload through connectors, in one flag. */
export function lowerConnectors(intent: RoleIntent): Lowered {
  const { role, offload } = intent;
  // Without a connector, prefill and decode would each do all the work.
  const transfer = role === 'agg' ? undefined : (intent.transfer ?? (offload && 'nixl'));
  if (transfer === 'mori') {
    if (offload) throw cannot('vLLM', 'offload beside MoRI transfer', 'Use another transfer, or no offload.');
    // Its settings hold addresses, so they are made at launch.
    return { flags: {}, env: {}, options: { connector: 'moriio' } };
  }
  const offloading =
    offload && role !== 'decode' ? choose('vLLM', 'offload backend', offloads, offload.backend)(intent) : undefined;
  const connectors = [transfer && transferConnector(intent), offloading?.connector].filter((each) => !!each);
  const config = connectors.length > 1 ? connector('MultiConnector', 'kv_both', { connectors }) : connectors[0];
  if (!config) return { flags: {}, env: {} };
  return {
    flags: { 'kv-transfer-config': config },
    env: offloading?.env ?? {},
    options: { connector: null },
    services: offloading?.services,
  };
}
