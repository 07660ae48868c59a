import { objectOf } from '../flags/flag-set.js';
import { flagLines } from '../launch/argv.js';
import { address, embed, httpUrl, logs, text, type TextJson, wordOf } from '../launch/text.js';
import type { RoleName } from '../schema/deployment.js';
import type { Json } from '../schema/values.js';
import type { Frontend, Start } from './frontend.js';

const start: Start = ({ allocation }, servers, port) => {
  const raw = objectOf(allocation.srt.frontend);
  const side = (role: RoleName, router: Json | undefined): TextJson => {
    const urls = servers
      .filter((each) => each.role === role)
      .map((each) => embed(text`${address(each.node)}:${each.port}`));
    return { num_instances: urls.length, urls, router };
  };
  const config = {
    context_servers: side('prefill', raw.ctx_router),
    generation_servers: side('decode', raw.gen_router),
    hostname: '0.0.0.0',
    port,
    ...objectOf(raw.server_config_extra),
  };
  const decode = servers.at(-1)!;
  return {
    command: [
      ['trtllm-serve', 'disaggregated'],
      ['--config', text`${logs}/ser.yaml`],
      ...flagLines(allocation.deployment.frontend.flags),
    ],
    mpi: true,
    // JSON is YAML too.
    files: [{ name: 'ser.yaml', text: wordOf(config) }],
    modelsAt: httpUrl(decode.node, decode.port),
    ready: [{ label: 'frontend healthy', path: '/health' }],
  };
};

export const trtllmServe: Frontend = {
  start,
  srt: { type: 'trtllm_serve', legacy: { type: 'trtllm_serve' }, repeatsFlags: false },
  onlyDisagg: true,
  replicates: false,
  affinity: undefined,
  wrapper: undefined,
};
