import type { Job } from '../../launch/job.js';
import { embed, type TextJson } from '../../launch/json-text.js';
import { address } from '../../launch/text.js';
import { fixedPorts } from '../../placement/ports.js';
import type { Share } from '../../placement/placement.js';
import { Unsupported } from '../../problem.js';
import type { Deployment, Role } from '../../schema/deployment.js';
import type { JsonObject } from '../../schema/values.js';
import { flagSet } from './flags.js';

const presets: Readonly<Record<string, JsonObject>> = {
  nixl: { kv_connector: 'NixlConnector', kv_role: 'kv_both' },
  lmcache: { kv_connector: 'LMCacheConnectorV1', kv_role: 'kv_both' },
};

/** The role's `connector`, which srt-slurm reads and vLLM never sees. */
export function connectorOf(role: Role, { engineOptions, frontend }: Deployment): string | undefined {
  const flags = flagSet(role.flags);
  const byDefault = role.name !== 'agg' || frontend.kind === 'dynamo' ? 'nixl' : null;
  const connector = flags.text('connector') ?? ('connector' in engineOptions ? engineOptions.connector : byDefault);
  const replaced = Boolean(flags.get('kv-transfer-config'));
  return typeof connector === 'string' && !/^(null|none)$/.test(connector) && !replaced ? connector : undefined;
}

export function presetConfig(connector: string): TextJson {
  const config = connector.startsWith('{') ? connector : presets[connector.toLowerCase()];
  if (!config)
    throw new Unsupported(
      `only srtctl sets up vLLM's connector preset ${connector}. Write its kv-transfer-config instead.`,
    );
  return config;
}

/** MoRI-IO workers register with the router, so each needs its address and their own. */
export function moriioConfig(role: Role, share: Share, httpPort: number, { ports, placement }: Job): TextJson {
  return {
    kv_connector: 'MoRIIOConnector',
    kv_role: role.name === 'prefill' ? 'kv_producer' : 'kv_consumer',
    kv_connector_extra_config: {
      proxy_ip: embed(address(placement.head)),
      proxy_ping_port: String(fixedPorts.vllmDiscovery),
      http_port: String(httpPort),
      host_ip: embed(address(share.node)),
      handshake_port: String(ports.take('moriHandshake', share.node, share.gpus.length)),
      notify_port: String(ports.take('moriNotify', share.node, share.gpus.length)),
      read_mode: true,
    },
  };
}
