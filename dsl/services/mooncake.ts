import { engines } from '../engines/index.js';
import { objectOf } from '../flags/flag-set.js';
import type { Job, PlacedService } from '../launch/job.js';
import type { TextEnv } from '../launch/launch.js';
import type { Placement } from '../launch/placement.js';
import { fixedPorts } from '../launch/ports.js';
import { address, embed, logs, text, type Text, wordOf } from '../launch/text.js';
import type { Service } from '../schema/deployment.js';

const { mooncake, mooncakeMetadata, mooncakeMetrics } = fixedPorts;
const storeConfig = 'mooncake_store_config.json';

const nodeOf = (service: Service, placement: Placement): number =>
  service.node === 'head' ? placement.head : placement.infra;
const masterAt = (node: number): Text => text`${address(node)}:${mooncake}`;

export function mooncakeMaster(service: Service, { placement, allocation }: Job): PlacedService {
  const node = nodeOf(service, placement);
  const config = { ...objectOf(service.options.store_config), master_server_address: embed(masterAt(node)) };
  const command = service.command ?? [
    'mooncake_master',
    `--port=${mooncake}`,
    '--enable_http_metadata_server=true',
    `--http_metadata_server_port=${mooncakeMetadata}`,
    '--eviction_high_watermark_ratio=0.9',
    '--default_kv_lease_ttl=10000',
    '--rpc_thread_num=16',
    '--enable_metric_reporting=true',
    `--metrics_port=${mooncakeMetrics}`,
  ];
  return {
    ...service,
    node,
    command: [...command, ...service.args].map((word) => [word]),
    ports: [mooncake, mooncakeMetadata, mooncakeMetrics],
    files: engines[allocation.deployment.engine].readsStoreConfig ? [{ name: storeConfig, text: wordOf(config) }] : [],
  };
}

/** Points a worker on `node` at the master, if the job has one. */
export function mooncakeEnv({ placement, allocation: { deployment } }: Job, node: number): TextEnv {
  const service = deployment.services.find((each) => each.kind === 'mooncake-master');
  if (!service) return {};
  const master = nodeOf(service, placement);
  return {
    MOONCAKE_MASTER: masterAt(master),
    MOONCAKE_TE_META_DATA_SERVER: text`http://${address(master)}:${mooncakeMetadata}/metadata`,
    MOONCAKE_LOCAL_HOSTNAME: address(node),
    ...(engines[deployment.engine].readsStoreConfig && { MOONCAKE_CONFIG_PATH: text`${logs}/${storeConfig}` }),
  };
}
