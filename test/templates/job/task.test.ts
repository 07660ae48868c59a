import { once } from 'node:events';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { runtime } from './python.js';

/** Its command speaks only once the wrapper has had time to set its traps. */
async function runningTask() {
  const command = ['bash', '-c', 'sleep 0.3; echo running >&2; exec sleep 60'];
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

  test.each(['SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const)('fails after %s, which Slurm can send', async (signal) => {
    const { task } = await runningTask();
    process.kill(task.pid!, signal);
    expect((await task).exitCode).not.toBe(0);
  });
});
