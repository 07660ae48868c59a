import { engines } from '../engines/index.js';
import { Unsupported } from '../problem.js';
import type { Allocation } from '../schema/allocation.js';
import type { JsonObject } from '../schema/values.js';
import { isObject } from './json.js';
import { words } from './keys.js';

/** Raw recipe fields that only describe the job, or that the launch honours too. */
const harmless = words(`identity reporting output enable_config_dump
  health_check.max_attempts health_check.interval_seconds benchmark.colocate_with_frontend benchmark.stream_output
  frontend.ctx_router frontend.gen_router frontend.server_config_extra frontend.nginx_keepalive_timeout
  dynamo.top_of_tree`);

/** These tune srtctl's own power sampler. A script's sampler follows `.power()`, and needs no exporter. */
const forSampler = /^telemetry\.(storage_subdir|\w+_timeout_seconds|dcgm_exporter\.(container_image|port))$/;

/** Raw fields that can turn off what the launch would do. */
const switches = ['dynamo.install', 'frontend.enable_multiple_frontends', 'resources.spread_workers'];

/** The paths of the fields that change what runs. */
function activeFields(fields: JsonObject, prefix: string): string[] {
  if (fields.enabled === false || fields.type === 'none') return [];
  return Object.entries(fields).flatMap(([key, value]) => {
    const path = prefix + key;
    if (switches.includes(path)) return [path];
    if (harmless.includes(path) || forSampler.test(path) || value === null || value === false || value === 0) return [];
    return isObject(value) ? activeFields(value, `${path}.`) : [path];
  });
}

/** Throws `Unsupported` for settings that would make srtctl start something other than the launch. */
export function refuseSrtctlOnly({ srt, deployment }: Allocation): void {
  const honoured = engines[deployment.engine].options.map((option) => `engine.${option}`);
  const fields = [
    ...activeFields(srt, ''),
    ...activeFields(deployment.engineOptions, 'engine.').filter((path) => !honoured.includes(path)),
  ];
  if (fields.length > 0) throw new Unsupported(`only srtctl can apply ${fields.join(', ')}.`);
}
