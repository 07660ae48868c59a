import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { type RoleName, roleName } from '../../dsl/schema/deployment.js';
import { causeOf, readJson } from '../read.js';
import type { Reason, Sample } from './integrate.js';
import { deviceName, readSamples } from './samples.js';

export interface Device {
  readonly name: string;
  readonly role: RoleName;
  readonly samples: readonly Sample[];
}

/** What was sampled during one job. Any `faults` make all of it invalid. */
export interface Telemetry {
  readonly producer?: string;
  readonly devices: readonly Device[];
  readonly faults: readonly Reason[];
}

export const srtctlProducer = 'srt-slurm.dcgm-power';

const manifestSchema = z.object({
  producer: z.string(),
  expected_devices: z.array(
    z.object({
      hostname: z.string(),
      gpu_index: z.int(),
      assignments: z.tuple([z.object({ worker_role: roleName })], z.unknown()),
    }),
  ),
  publication_valid: z.boolean().nullish(),
  reason_codes: z.array(z.string()).default([]),
});

const faulty = (code: string, detail: string): Telemetry => ({ devices: [], faults: [{ code, detail }] });

async function orFault(source: string, read: () => Promise<Telemetry>): Promise<Telemetry> {
  if (!existsSync(source)) return faulty('telemetry_file_missing', `${source} does not exist`);
  return read().catch((error: unknown) => faulty('telemetry_file_unreadable', causeOf(error).replace(/\.$/, '')));
}

/** Reads the folder that srtctl's telemetry or our own sampler wrote. Both use one layout, under their own names. */
export function readPowerFolder(folder: string): Promise<Telemetry> {
  const manifestFile = join(folder, 'manifest.json');
  return orFault(manifestFile, async () => {
    const manifest = readJson(manifestFile, manifestSchema, 'a power manifest');
    const files = readdirSync(folder).filter((file) => /^samples.*\.csv$/.test(file));
    const samples = await readSamples(files.map((file) => join(folder, file)));
    const devices = manifest.expected_devices.map(({ hostname, gpu_index, assignments }) => {
      const name = deviceName(hostname, gpu_index);
      // As in the job's own check, a failed reading counts as a gap.
      const readings = samples.get(name)?.filter(({ watts }) => watts >= 0) ?? [];
      return { name, role: assignments[0].worker_role, samples: readings };
    });
    // srtctl also judges what the samples do not show, such as clocks that are out of step.
    const refused = manifest.producer === srtctlProducer && manifest.publication_valid !== true;
    const detail = `srtctl did not pass its telemetry (${manifest.reason_codes.join(', ') || 'it did not finish'})`;
    return { producer: manifest.producer, devices, faults: refused ? [{ code: 'producer_invalid', detail }] : [] };
  });
}

/** Reads the output of nvidia-smi or amd-smi on one node, all of whose listed GPUs served the model. */
export function readSmiCsv(file: string): Promise<Telemetry> {
  return orFault(file, async () => {
    const devices = [...(await readSamples([file]))].map(([name, samples]): Device => ({ name, role: 'agg', samples }));
    return { producer: 'smi', devices, faults: [] };
  });
}
