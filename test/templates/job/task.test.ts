import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.js';
import { runtime } from './python.js';

/** Its command speaks only once the wrapper has set its last trap, which is for signal 34. */
async function runningTask() {
  const isSet = `((0x$(sed -n 's/^SigCgt:\\s*//p' /proc/$PPID/status) >> 33 & 1))`;
  const command = ['bash', '-c', `until ${isSet}; do sleep 0.02; done; echo running >&2; exec sleep 60`];
  const task = execa('bash', [join(runtime, 'job/task.sh'), '--open-files', '1', ...command], { reject: false });
  await once(task.stderr, 'data');
  return { task };
}

describe.runIf(process.platform === 'linux')('a task that is cut short', () => {
  test('exits 0 when the job asks it to stop', async () => {
    const { task } = await runningTask();
    task.stdin.write('\n');
    expect((await task).exitCode).toBe(0);
  });

  test("removes its folder though Slurm's signal comes during the removal", async () => {
    const bin = sandbox({ rm: '#!/bin/bash\nkill -TERM $PPID $$\nexec /bin/rm "$@"\n' });
    chmodSync(join(bin, 'rm'), 0o755);
    const args = [
      join(runtime, 'job/task.sh'),
      '--open-files',
      '1',
      '--temp',
      join(bin, 'own'),
      'bash',
      '-c',
      'exit 1',
    ];
    const { exitCode } = await execa('bash', args, { env: { PATH: `${bin}:${process.env.PATH}` }, reject: false });
    expect([exitCode, existsSync(join(bin, 'own'))]).toEqual([1, false]);
  });

  test.each(['SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const)('fails after %s, which Slurm can send', async (signal) => {
    const { task } = await runningTask();
    process.kill(task.pid!, signal);
    expect((await task).exitCode).not.toBe(0);
  });
});
