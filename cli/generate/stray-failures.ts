import { setImmediate } from 'node:timers/promises';
import { formatPlace } from '../../dsl/problem.js';

/** Runs a recipe. What it throws in a promise that it never awaits is thrown here, and it cannot end the run green. */
export async function catchingStrays<T>(file: string, run: () => Promise<T>): Promise<T> {
  const strays: unknown[] = [];
  const onStray = (error: unknown): void => void strays.push(error);
  const onExit = (): void => {
    const message = 'This recipe ended the process, or awaits something that never comes. Mend the code there.';
    console.error(`${formatPlace({ file })}error [recipe-threw] ${message}`);
    process.exitCode = 1;
  };
  process.on('unhandledRejection', onStray).on('exit', onExit);
  try {
    // Node.js reports such a promise only once the running task has ended.
    const result = await run().finally(setImmediate);
    if (strays.length > 0) throw strays[0];
    return result;
  } finally {
    process.off('unhandledRejection', onStray).off('exit', onExit);
  }
}
