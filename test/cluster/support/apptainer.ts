import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { toolsBin } from './tools.js';

/** Writes image.tar, a Docker archive that holds only a shell. */
export async function writeImage(folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  await execa('bash', [join(import.meta.dirname, 'docker-archive.sh')], { cwd: folder });
}

/** What real Apptainer needs to run without privileges: its settings, and its own helpers that mount an image. */
export function apptainerOptions(cache: string) {
  const helpers = ['squashfuse_ll', 'fuse-overlayfs'].map((name) => [
    name,
    `exec ${toolsBin}/../conda/bin/${name} "$@"`,
  ]);
  return { env: { APPTAINER_USERNS: '1', APPTAINER_CACHEDIR: cache }, commands: Object.fromEntries(helpers) };
}
