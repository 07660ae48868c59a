import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { hasPython, python, runtime } from './python.js';

test.runIf(hasPython && !existsSync('/etc/enroot'))("Pyxis keeps a job's ENROOT_DATA_PATH from Enroot", async () => {
  const program = 'from job.unpacking import enroot_data_folder; print(enroot_data_folder())';
  const { stdout } = await python(['-c', program], { env: { ENROOT_DATA_PATH: '/', XDG_DATA_HOME: runtime } });
  expect(stdout).toBe(runtime);
});
