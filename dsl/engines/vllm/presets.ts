import type { Job } from '../../launch/job.js';
import type { Share } from '../../launch/placement.js';
import { fixedPorts } from '../../launch/ports.js';
import { address, embed, type TextJson } from '../../launch/text.js';
import { Unsupported } from '../../problem.js';
import type { Role } from '../../schema/deployment.js';
import { kvRoleOf } from './connectors.js';
import { presets } from './transfer.js';

export function presetConfig(connector: string): TextJson {
  const config = connector.startsWith('{') ? connector : presets[connector.toLowerCase()];
  if (!config)
    throw new Unsupported(
      `only srtctl sets up vLLM's connector preset ${connector}. Write its kv-transfer-config instead.`,
    );
  return config;
}

/** The first of each block, which has a port for each GPU. */
export type MoriioPorts = Readonly<Record<'handshake' | 'notify', number>>;

export function takeMoriioPorts({ node, gpus }: Share, { ports }: Job): MoriioPorts {
  return {
    handshake: ports.take('moriHandshake', node, gpus.length),
    notify: ports.take('moriNotify', node, gpus.length),
  };
}

/** MoRI-IO workers register with the router, so each needs its address and their own. */
export function moriioConfig(
  role: Role,
  share: Share,
  httpPort: number,
  ports: MoriioPorts,
  { placement }: Job,
): TextJson {
  return {
    ...presets.moriio,
    kv_role: kvRoleOf(role.name),
    kv_connector_extra_config: {
      proxy_ip: embed(address(placement.head)),
      proxy_ping_port: String(fixedPorts.vllmDiscovery),
      http_port: String(httpPort),
      host_ip: embed(address(share.node)),
      handshake_port: String(ports.handshake),
      notify_port: String(ports.notify),
      read_mode: true,
    },
  };
}
