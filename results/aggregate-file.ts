import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Env } from '../dsl/schema/values.js';
import { aggregate, rawFailure, readRawResult, workOf } from './fixed-seq.js';
import type { Fields } from './label-fields.js';
import { isOn, parseLabels } from './labels.js';
import { energyOf, powerFailure, powerFields } from './power/energy.js';
import { readPowerFolder, readSmiCsv, type Telemetry } from './power/telemetry.js';

/** Looks where InferenceX does, and also beside the raw result. */
async function findTelemetry(rawFile: string, env: Env, multinode: boolean): Promise<Telemetry | undefined> {
  const found = (...paths: string[]): string | undefined => paths.find((path) => existsSync(path));
  const csv = env.GPU_METRICS_CSV || found(join(dirname(rawFile), 'gpu_metrics.csv'), 'gpu_metrics.csv');
  if (csv && !multinode) return readSmiCsv(csv);
  const folder = env.POWER_ARTIFACT_DIR || found(join(dirname(rawFile), '../power'), 'LOGS/power');
  return folder ? readPowerFolder(folder) : undefined;
}

/** One raw result under InferenceX's variables. `failure` is why the point does not pass; `warning` changes nothing. */
export async function aggregateRawFile(
  file: string,
  env: Env,
): Promise<{ fields: Fields; failure?: string; warning?: string }> {
  const labels = parseLabels(env, true);
  const raw = readRawResult(file);
  const telemetry = await findTelemetry(file, env, labels.multinode);
  const energy = telemetry && energyOf(telemetry, workOf(raw), labels);
  const invalidPower = energy && powerFailure(energy);
  const unsampled = 'Power is required, but no samples were found. Set GPU_METRICS_CSV or POWER_ARTIFACT_DIR.';
  const required = isOn(env.REQUIRE_POWER);
  return {
    fields: { ...aggregate(raw, labels), ...powerFields(energy) },
    failure: rawFailure(raw) ?? (required ? (energy ? invalidPower : unsampled) : undefined),
    warning: required ? undefined : invalidPower,
  };
}
